package session

import (
	"cmp"
	"context"
	"fmt"

	"github.com/ursusd/ursusd/catalog"
	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/planner"
	"github.com/ursusd/ursusd/sqlfront/ast"
)

// checkWritable refuses a change in a read-only transaction.
func (s *Session) checkWritable(statement string) error {
	if s.Settings.Get("transaction_read_only").On() {
		return pgerr.New(pgerr.ReadOnlySQLTransaction, "cannot execute %s in a read-only transaction", statement)
	}
	return nil
}

func (s *Session) createTable(ctx context.Context, n *ast.CreateTable, args arguments) (tag string, err error) {
	o := catalog.Object{Kind: catalog.KindTable, Schema: cmp.Or(n.Name.Schema, "public"), Name: n.Name.Name}
	if n.Temporary {
		o.Schema = catalog.TempSchema
	}
	tag = "CREATE TABLE"
	err = s.withJob(ctx, args, func(j *job) error {
		if old, err := j.catalog.Table(ctx, o.Schema, o.Name); old != nil || err != nil {
			return cmp.Or(err, error(pgerr.New(pgerr.DuplicateTable, `relation "%s" already exists`, o.Name)))
		}
		if n.Query == nil {
			for _, column := range n.Columns {
				t, err := planner.ResolveType(column.Type)
				if err != nil {
					return err
				}
				o.Columns = append(o.Columns, catalog.Column{Name: column.Name, Type: t, NotNull: column.NotNull})
			}
			for _, key := range n.Keys {
				kind := map[bool]catalog.ConstraintKind{false: catalog.Unique, true: catalog.PrimaryKey}[key.Primary]
				o.Constraints = append(o.Constraints, catalog.Constraint{Name: cmp.Or(key.Name, o.Name+"_pkey"), Kind: kind, Columns: key.Columns})
			}
			_, err := s.txn.catalog.Put(ctx, o)
			return err
		}
		q, err := j.plan(n.Query)
		if err != nil {
			return err
		}
		o.Columns = catalog.ColumnsOf(q.Output)
		if _, err := s.txn.catalog.Put(ctx, o); err != nil {
			return err
		}
		return s.withJob(ctx, args, func(after *job) error {
			t, err := after.catalog.Table(ctx, o.Schema, o.Name)
			if err != nil {
				return err
			}
			count, err := s.fill(j, t, q)
			tag = fmt.Sprint("SELECT ", count)
			return err
		})
	})
	return tag, err
}
