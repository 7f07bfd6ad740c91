package sqlfront

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/sqlfront/ast"
)

// definition converts the statements that define or fill relations.
func (c *converter) definition(n *pg.Node) ast.Statement {
	switch s := n.Node.(type) {
	case *pg.Node_CreateStmt:
		return c.createTable(s.CreateStmt)
	case *pg.Node_CreateTableAsStmt:
		create := s.CreateTableAsStmt
		c.refuseIf(create.Objtype != pg.ObjectType_OBJECT_TABLE, "CREATE MATERIALIZED VIEW")
		return c.createTableAs(create.Into, c.subquery(create.Query), create.IfNotExists)
	case *pg.Node_ViewStmt:
		return c.createView(s.ViewStmt)
	case *pg.Node_IndexStmt:
		return c.createIndex(s.IndexStmt)
	case *pg.Node_InsertStmt:
		return c.insert(s.InsertStmt)
	case *pg.Node_DropStmt:
		kind := strings.TrimPrefix(s.DropStmt.RemoveType.String(), "OBJECT_")
		if kind == "TABLE" || kind == "VIEW" || kind == "INDEX" {
			return &ast.Drop{
				Kind: kind, Names: each(s.DropStmt.Objects, c.droppedName),
				IfExists: s.DropStmt.MissingOk, Cascade: s.DropStmt.Behavior == pg.DropBehavior_DROP_CASCADE,
			}
		}
	}
	c.refuse(-1, "%s", c.leadingKeywords(n))
	return nil
}

func (c *converter) droppedName(n *pg.Node) ast.TableName {
	parts := words(n.GetList().Items)
	if len(parts) > 3 {
		c.fail(-1, pgerr.SyntaxError, "improper relation name (too many dotted names): %s", strings.Join(parts, "."))
	}
	parts = append([]string{"", ""}, parts...)[len(parts)-1:]
	return ast.TableName{Catalog: parts[0], Schema: parts[1], Name: parts[2]}
}

func tableName(r *pg.RangeVar) ast.TableName {
	return ast.TableName{Catalog: r.Catalogname, Schema: r.Schemaname, Name: r.Relname, Pos: position(r.Location)}
}

func temporary(r *pg.RangeVar) bool { return r.Relpersistence == "t" }

var onCommit = map[pg.OnCommitAction]ast.OnCommit{
	pg.OnCommitAction_ONCOMMIT_DELETE_ROWS: ast.DeleteRows,
	pg.OnCommitAction_ONCOMMIT_DROP:        ast.DropTable,
}

func (c *converter) createTable(s *pg.CreateStmt) ast.Statement {
	c.refuseIf(len(s.InhRelations) > 0, "table inheritance")
	c.refuseIf(s.Partspec != nil, "PARTITION BY")
	c.refuseIf(s.OfTypename != nil, "CREATE TABLE OF")
	c.refuseIf(len(s.Options) > 0 || s.AccessMethod != "", "a table's storage option")
	create := &ast.CreateTable{
		Name: tableName(s.Relation), Temporary: temporary(s.Relation),
		IfNotExists: s.IfNotExists, OnCommit: onCommit[s.Oncommit],
	}
	for _, element := range s.TableElts {
		switch element := element.Node.(type) {
		case *pg.Node_ColumnDef:
			create.Columns = append(create.Columns, c.columnDef(element.ColumnDef))
			for _, constraint := range element.ColumnDef.Constraints {
				c.constraint(create, constraint.GetConstraint(), []string{element.ColumnDef.Colname})
			}
		case *pg.Node_Constraint:
			c.constraint(create, element.Constraint, words(element.Constraint.Keys))
		default:
			c.refuse(-1, "CREATE TABLE LIKE")
		}
	}
	for _, key := range create.Keys {
		for i, column := range create.Columns {
			if key.Primary && slices.Contains(key.Columns, column.Name) {
				create.Columns[i].NotNull = true
			}
		}
	}
	return create
}

func (c *converter) columnDef(d *pg.ColumnDef) ast.ColumnDef {
	c.refuseIf(d.CollClause != nil, "a column's collation")
	return ast.ColumnDef{Name: d.Colname, Type: c.typeName(d.TypeName), Pos: position(d.Location)}
}

func (c *converter) constraint(create *ast.CreateTable, k *pg.Constraint, columns []string) {
	switch k.Contype {
	case pg.ConstrType_CONSTR_NULL:
	case pg.ConstrType_CONSTR_NOTNULL:
		create.Columns[len(create.Columns)-1].NotNull = true
	case pg.ConstrType_CONSTR_PRIMARY, pg.ConstrType_CONSTR_UNIQUE:
		c.refuseIf(k.NullsNotDistinct, "NULLS NOT DISTINCT")
		c.refuseIf(k.Deferrable, "DEFERRABLE")
		primary := k.Contype == pg.ConstrType_CONSTR_PRIMARY
		create.Keys = append(create.Keys, ast.Key{Name: k.Conname, Columns: columns, Primary: primary})
	default:
		c.refuse(k.Location, "the %s constraint", strings.TrimPrefix(k.Contype.String(), "CONSTR_"))
	}
}

func (c *converter) createTableAs(into *pg.IntoClause, query *ast.Query, ifNotExists bool) ast.Statement {
	c.refuseIf(len(into.Options) > 0 || into.AccessMethod != "", "a table's storage option")
	return &ast.CreateTable{
		Name: tableName(into.Rel), Temporary: temporary(into.Rel), IfNotExists: ifNotExists,
		OnCommit: onCommit[into.OnCommit], Query: query, ColumnNames: words(into.ColNames), NoData: into.SkipData,
	}
}

func (c *converter) createView(s *pg.ViewStmt) ast.Statement {
	c.refuseIf(s.WithCheckOption > pg.ViewCheckOption_NO_CHECK_OPTION, "WITH CHECK OPTION")
	c.refuseIf(len(s.Options) > 0, "a view's option")
	view := &ast.CreateView{
		Name: tableName(s.View), Temporary: temporary(s.View), Replace: s.Replace,
		ColumnNames: words(s.Aliases), Query: c.subquery(s.Query),
	}
	// With no options, the first AS is the one before the query. The text has parsed, so it scans.
	scanned, _ := pg.Scan(c.text)
	for _, t := range scanned.GetTokens() {
		c.refuseIf(t.Token == pg.Token_RECURSIVE, "CREATE RECURSIVE VIEW")
		if t.Token == pg.Token_AS {
			view.Definition = strings.TrimSpace(c.text[t.End:])
			break
		}
	}
	return view
}

func (c *converter) createIndex(s *pg.IndexStmt) ast.Statement {
	c.refuseIf(s.WhereClause != nil, "a partial index")
	c.refuseIf(s.NullsNotDistinct, "NULLS NOT DISTINCT")
	columns := each(s.IndexParams, func(n *pg.Node) string {
		c.refuseIf(n.GetIndexElem().Expr != nil, "an index on an expression")
		return n.GetIndexElem().Name
	})
	return &ast.CreateIndex{Name: s.Idxname, Table: tableName(s.Relation), Columns: columns, Unique: s.Unique, IfNotExists: s.IfNotExists}
}

func (c *converter) insert(s *pg.InsertStmt) ast.Statement {
	c.refuseIf(s.OnConflictClause != nil, "ON CONFLICT")
	c.refuseIf(len(s.ReturningList) > 0, "RETURNING")
	insert := &ast.Insert{Table: tableName(s.Relation)}
	insert.Columns = each(s.Cols, func(n *pg.Node) ast.Ident {
		column := n.GetResTarget()
		c.refuseIf(len(column.Indirection) > 0, "inserting into part of a column")
		return ast.Ident{Name: column.Name, Pos: position(column.Location)}
	})
	if s.SelectStmt == nil {
		return insert
	}
	insert.Query = c.subquery(s.SelectStmt)
	if s.WithClause != nil {
		c.refuseIf(len(insert.Query.With) > 0, "WITH both before and after INSERT")
		c.with(insert.Query, s.WithClause)
	}
	return insert
}
