package session

import (
	"context"
	"slices"
	"strings"

	"github.com/ursusd/ursusd/catalog"
	"github.com/ursusd/ursusd/catalog/temp"
	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/sqlfront/ast"
)

// findTemporary returns the relation that a statement is to change, or nil if
// there is none. It fails if the name is that of a lasting table.
func (s *Session) findTemporary(ctx context.Context, name ast.TableName, statement string) (*temp.Relation, error) {
	if name.Catalog != "" && name.Catalog != s.db.Catalog.Name() {
		return nil, pgerr.Unsupported("%s in another database", statement)
	}
	if r := s.temp.Get(name.Name); r != nil && (name.Schema == "" || name.Schema == temp.SchemaName) {
		return r, nil
	}
	return nil, s.withJob(ctx, arguments{}, func(j *job) error {
		table, err := j.find(name)
		if table != nil {
			return notTemporary(statement)
		}
		return err
	})
}

// find returns the table or view that a name means, or nil.
func (j *job) find(name ast.TableName) (*catalog.Table, error) {
	schemas := []string{name.Schema}
	if name.Schema == "" {
		schemas = append([]string{temp.SchemaName}, j.env.SearchPath...)
	}
	for _, schema := range schemas {
		if table, err := j.catalog.Table(j.ctx, schema, name.Name); table != nil || err != nil {
			return table, err
		}
	}
	return nil, nil
}

func notTemporary(statement string) error {
	return pgerr.Unsupported("%s on a table that is not temporary", statement)
}

func (s *Session) drop(ctx context.Context, n *ast.Drop) error {
	if err := s.checkWritable("DROP " + n.Kind); err != nil {
		return err
	}
	var named []*temp.Relation
	for _, name := range n.Names {
		r, err := s.findTemporary(ctx, name, "DROP "+n.Kind)
		if err == nil {
			err = s.checkDroppable(n, name.Name, r)
		}
		if err != nil {
			return err
		} else if r != nil {
			named = append(named, r)
		}
	}
	var views []string
	for _, r := range named {
		for _, other := range s.temp.Needing(r.Name) {
			if other.Kind == temp.View && !slices.Contains(named, other) && !slices.Contains(views, other.Name) {
				views = append(views, other.Name)
			}
		}
	}
	if err := s.reportCascade(named, views, n.Cascade); err != nil {
		return err
	}
	for _, r := range named {
		s.temp = s.temp.Without(r.Name)
	}
	return nil
}

func (s *Session) checkDroppable(n *ast.Drop, name string, r *temp.Relation) error {
	kind, article, missing := temp.Kind(strings.ToLower(n.Kind)), "a", pgerr.UndefinedTable
	if kind == temp.Index {
		article, missing = "an", pgerr.UndefinedObject
	}
	switch {
	case r == nil && n.IfExists:
		s.notify("NOTICE", pgerr.New(pgerr.SuccessfulCompletion, `%s "%s" does not exist, skipping`, kind, name))
	case r == nil:
		return pgerr.New(missing, `%s "%s" does not exist`, kind, name)
	case r.Kind != kind:
		return pgerr.New(pgerr.WrongObjectType, `"%s" is not %s %s`, name, article, kind)
	case r.Constraint:
		return pgerr.New(pgerr.DependentObjectsStillExist,
			"cannot drop index %[1]s because constraint %[1]s on table %[2]s requires it", name, r.Needs[0])
	}
	return nil
}

// reportCascade tells of the views that a DROP takes with it, or refuses the DROP without CASCADE.
func (s *Session) reportCascade(named []*temp.Relation, views []string, cascade bool) error {
	detail := "These views depend on it: " + strings.Join(views, ", ") + "."
	switch {
	case len(views) == 0:
	case !cascade:
		err := pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop desired object(s) because other objects depend on them")
		if len(named) == 1 {
			err = pgerr.New(err.Code, "cannot drop %s %s because other objects depend on it", named[0].Kind, named[0].Name)
		}
		return err.WithDetail("%s", detail).WithHint("Add CASCADE to drop them too.")
	case len(views) == 1:
		s.notify("NOTICE", pgerr.New(pgerr.SuccessfulCompletion, "drop cascades to view %s", views[0]))
	default:
		s.notify("NOTICE", pgerr.New(pgerr.SuccessfulCompletion, "drop cascades to %d other objects", len(views)).WithDetail("%s", detail))
	}
	return nil
}
