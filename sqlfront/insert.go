package sqlfront

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/ursusd/ursusd/sqlfront/ast"
)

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
