package session

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ursusd/ursusd/catalog"
	"github.com/ursusd/ursusd/catalog/temp"
	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/planner"
	"github.com/ursusd/ursusd/sqlfront/ast"
)

const maxColumns = 1600

// checkWritable refuses a change of definitions in a read-only transaction.
func (s *Session) checkWritable(statement string) error {
	if s.Settings.Get("transaction_read_only").On() {
		return pgerr.New(pgerr.ReadOnlySQLTransaction, "cannot execute %s in a read-only transaction", statement)
	}
	return nil
}

// checkTemporary refuses to create a relation anywhere but in the temporary schema.
func (s *Session) checkTemporary(kind string, name ast.TableName, temporary bool) error {
	switch {
	case name.Catalog != "" && name.Catalog != s.db.Catalog.Name():
		return pgerr.Unsupported("creating a relation in another database").At(name.Pos)
	case name.Schema == temp.SchemaName || temporary && name.Schema == "":
		return s.checkWritable("CREATE " + kind)
	case temporary:
		return pgerr.New(pgerr.InvalidTableDefinition, "cannot create temporary relation in non-temporary schema").At(name.Pos)
	}
	return pgerr.Unsupported("CREATE %s without TEMPORARY", kind).WithHint("Use CREATE TEMPORARY %s.", kind)
}

// nameTaken reports whether a relation has the name, which is an error but under IF NOT EXISTS.
func (s *Session) nameTaken(name string, ifNotExists bool) (bool, error) {
	if s.temp.Get(name) == nil {
		return false, nil
	} else if !ifNotExists {
		return true, pgerr.New(pgerr.DuplicateTable, `relation "%s" already exists`, name)
	}
	s.notify("NOTICE", pgerr.New(pgerr.DuplicateTable, `relation "%s" already exists, skipping`, name))
	return true, nil
}

func (s *Session) newRelation(kind temp.Kind, name string, fields []types.Field) (temp.Relation, error) {
	r := temp.Relation{Kind: kind, Table: catalog.Table{Catalog: s.db.Catalog.Name(), Name: name, Fields: fields}}
	if len(fields) > maxColumns {
		return r, pgerr.New(pgerr.TooManyColumns, "tables can have at most %d columns", maxColumns)
	}
	for i, field := range fields {
		if fieldIndex(fields, field.Name) < i {
			return r, pgerr.New(pgerr.DuplicateColumn, `column "%s" specified more than once`, field.Name)
		} else if category := field.Type.Info().Category; category == 'P' || category == 'X' {
			return r, pgerr.New(pgerr.InvalidTableDefinition, `column "%s" has pseudo-type %s`, field.Name, field.Type)
		}
	}
	return r, nil
}

func fieldIndex(fields []types.Field, name string) int {
	return slices.IndexFunc(fields, func(f types.Field) bool { return f.Name == name })
}

// renamed returns the fields of a relation that is defined by a query.
func renamed(output []types.Field, names []string) []types.Field {
	fields := make([]types.Field, len(output))
	for i, field := range output {
		if fields[i] = (types.Field{Name: field.Name, Type: field.Type}); i < len(names) {
			fields[i].Name = names[i]
		}
	}
	return fields
}

func (s *Session) createTable(ctx context.Context, n *ast.CreateTable, args arguments) (tag string, err error) {
	if tag = "CREATE TABLE"; n.Query != nil {
		tag = "CREATE TABLE AS"
	}
	if err := s.checkTemporary("TABLE", n.Name, n.Temporary); err != nil {
		return "", err
	}
	if taken, err := s.nameTaken(n.Name.Name, n.IfNotExists); taken {
		return tag, err
	}
	if n.Query == nil {
		return tag, s.createDeclared(ctx, n)
	}
	err = s.withJob(ctx, args, func(j *job) error {
		q, err := j.plan(n.Query)
		if err != nil {
			return err
		} else if len(n.ColumnNames) > len(q.Output) {
			return pgerr.New(pgerr.SyntaxError, "too many column names were specified")
		}
		if err := s.addTable(n, renamed(q.Output, n.ColumnNames)); err != nil || n.NoData {
			return err
		}
		count, err := s.fill(j, n.Name.Name, q)
		tag = fmt.Sprint("SELECT ", count)
		return err
	})
	return tag, err
}

func (s *Session) addTable(n *ast.CreateTable, fields []types.Field) error {
	table, err := s.newRelation(temp.Table, n.Name.Name, fields)
	if err == nil {
		table.DropOnCommit, table.EmptyOnCommit = n.OnCommit == ast.DropTable, n.OnCommit == ast.DeleteRows
		s.temp = s.temp.With(table.Emptied())
	}
	return err
}

func (s *Session) createDeclared(ctx context.Context, n *ast.CreateTable) error {
	fields := make([]types.Field, len(n.Columns))
	for i, column := range n.Columns {
		t, err := planner.ResolveType(column.Type)
		if err != nil {
			return err
		}
		fields[i] = types.Field{Name: column.Name, Type: t, NotNull: column.NotNull}
	}
	if err := s.addTable(n, fields); err != nil {
		return err
	}
	for i, key := range n.Keys {
		suffix := strings.Join(key.Columns, "_") + "_key"
		if key.Primary && slices.ContainsFunc(n.Keys[:i], func(k ast.Key) bool { return k.Primary }) {
			return pgerr.New(pgerr.InvalidTableDefinition, `multiple primary keys for table "%s" are not allowed`, n.Name.Name)
		} else if key.Primary {
			suffix = "pkey"
		}
		name := cmp.Or(key.Name, s.freeName(n.Name.Name+"_"+suffix))
		if err := s.addIndex(ctx, &ast.CreateIndex{Name: name, Table: n.Name, Columns: key.Columns, Unique: true}, true); err != nil {
			return err
		}
	}
	return nil
}

// freeName numbers a generated name until no relation has it.
func (s *Session) freeName(base string) string {
	name := base
	for i := 1; s.temp.Get(name) != nil; i++ {
		name = fmt.Sprint(base, i)
	}
	return name
}

func (s *Session) createIndex(ctx context.Context, n *ast.CreateIndex) error {
	if err := s.checkWritable("CREATE INDEX"); err != nil {
		return err
	}
	switch table, err := s.findTemporary(ctx, n.Table, "CREATE INDEX"); {
	case err != nil:
		return err
	case table == nil:
		return pgerr.New(pgerr.UndefinedTable, `relation "%s" does not exist`, n.Table.Name)
	case table.Kind != temp.Table:
		return pgerr.New(pgerr.WrongObjectType, `cannot create index on relation "%s"`, table.Name)
	}
	return s.addIndex(ctx, n, false)
}

// addIndex records an index. Only a unique one has any effect.
func (s *Session) addIndex(ctx context.Context, n *ast.CreateIndex, constraint bool) error {
	table := s.temp.Get(n.Table.Name)
	for _, column := range n.Columns {
		if fieldIndex(table.Fields, column) < 0 {
			return pgerr.New(pgerr.UndefinedColumn, `column "%s"%s does not exist`, column, map[bool]string{true: " named in key"}[constraint])
		}
	}
	index := temp.Relation{Kind: temp.Index, Needs: []string{table.Name}, Constraint: constraint}
	index.Name = cmp.Or(n.Name, s.freeName(table.Name+"_"+strings.Join(n.Columns, "_")+"_idx"))
	if taken, err := s.nameTaken(index.Name, n.IfNotExists); taken {
		return err
	}
	if n.Unique {
		index.UniqueKey = n.Columns
		if key, err := s.duplicateKey(ctx, &index); err != nil {
			return err
		} else if key != "" {
			return pgerr.New(pgerr.UniqueViolation, `could not create unique index "%s"`, index.Name).WithDetail("Key %s is duplicated.", key)
		}
	}
	s.temp = s.temp.With(index)
	return nil
}

func (s *Session) createView(ctx context.Context, n *ast.CreateView) error {
	return s.withJob(ctx, arguments{}, func(j *job) error {
		q, err := j.plan(n.Query)
		if err != nil {
			return err
		} else if len(n.ColumnNames) > len(q.Output) {
			return pgerr.New(pgerr.SyntaxError, "CREATE VIEW specifies more column names than columns")
		}
		needs, homes, err := j.viewSources()
		if err != nil {
			return err
		}
		readsTemporary := len(needs) > 0
		if readsTemporary && !n.Temporary {
			s.notify("NOTICE", pgerr.New(pgerr.SuccessfulCompletion, `view "%s" will be a temporary view`, n.Name.Name))
		}
		if err := s.checkTemporary("VIEW", n.Name, n.Temporary || readsTemporary); err != nil {
			return err
		}
		view, err := s.newRelation(temp.View, n.Name.Name, renamed(q.Output, n.ColumnNames))
		if err != nil {
			return err
		}
		view.View, view.Needs, view.Homes = n.Definition, needs, homes
		if old := s.temp.Get(view.Name); old != nil && n.Replace {
			err = checkReplacement(old, view.Fields)
		} else {
			_, err = s.nameTaken(view.Name, false)
		}
		if err == nil {
			s.temp = s.temp.With(view)
		}
		return err
	})
}

// viewSources tells of the query just planned which temporary relations it
// reads, and which schema each of its table names means when written bare.
func (j *job) viewSources() (temporary []string, homes map[string]string, err error) {
	homes = map[string]string{}
	for _, read := range j.catalog.Found {
		if read.Schema == temp.SchemaName {
			temporary = append(temporary, read.Name)
		}
		if meant, err := j.find(ast.TableName{Name: read.Name}); err != nil {
			return nil, nil, err
		} else if meant != nil {
			homes[read.Name] = meant.Schema
		}
	}
	return temporary, homes, nil
}

// checkReplacement lets CREATE OR REPLACE VIEW only add columns.
func checkReplacement(old *temp.Relation, fields []types.Field) error {
	if old.Kind != temp.View {
		return pgerr.New(pgerr.WrongObjectType, `"%s" is not a view`, old.Name)
	} else if len(fields) < len(old.Fields) {
		return pgerr.New(pgerr.InvalidTableDefinition, "cannot drop columns from view")
	}
	for i, was := range old.Fields {
		if now := fields[i]; now.Name != was.Name {
			return pgerr.New(pgerr.InvalidTableDefinition, `cannot change name of view column "%s" to "%s"`, was.Name, now.Name)
		} else if !now.Type.Equal(was.Type) {
			return pgerr.New(pgerr.InvalidTableDefinition, `cannot change data type of view column "%s" from %s to %s`,
				was.Name, was.Type.Format(), now.Type.Format())
		}
	}
	return nil
}
