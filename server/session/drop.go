package session

import (
	"context"

	"github.com/ursusd/ursusd/catalog"
	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/sqlfront/ast"
)

// find returns the table or view that a name means, or nil.
func (j *job) find(name ast.TableName) (*catalog.Table, error) {
	schemas := []string{name.Schema}
	if name.Schema == "" {
		schemas = append([]string{catalog.TempSchema}, j.env.SearchPath...)
	}
	for _, schema := range schemas {
		if table, err := j.catalog.Table(j.ctx, schema, name.Name); table != nil || err != nil {
			return table, err
		}
	}
	return nil, nil
}

func (s *Session) drop(ctx context.Context, n *ast.Drop) error {
	return s.withJob(ctx, arguments{}, func(j *job) error {
		for _, name := range n.Names {
			t, err := j.find(name)
			if t != nil {
				err = s.txn.catalog.Drop(ctx, t.Object)
			} else if err == nil && !n.IfExists {
				err = pgerr.New(pgerr.UndefinedTable, `table "%s" does not exist`, name.Name)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Session) runCommitActions(context.Context) error { return nil }

func (s *Session) discardTemporary(context.Context) error { return nil }
