package pgcatalog

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/planner"
)

// tree is what a pg_node_tree holds, as JSON.
type tree struct {
	// Column is the number of the one that a default is for.
	Column      int      `json:"column,omitempty"`
	Expressions []string `json:"expressions"`
}

func nodeTree(column int, expressions ...string) string {
	encoded, _ := json.Marshal(tree{column, expressions}) // strings always encode
	return string(encoded)
}

func (r *relation) spellTree(encoded string, pretty bool) string {
	var t tree
	var target types.Type
	if json.Unmarshal([]byte(encoded), &t) != nil {
		return encoded // a view's query
	} else if t.Column > 0 && t.Column <= len(r.columns()) {
		target = r.columns()[t.Column-1].Type
	}
	for i, e := range t.Expressions {
		t.Expressions[i] = r.expression(e, target, pretty)
	}
	return strings.Join(t.Expressions, ", ")
}

// spelled binds a stored expression over r's row. One that no longer binds is left as it was written.
func (r *relation) spelled(text string, target types.Type, pretty bool) planner.Spelled {
	table := *r.Object
	table.Columns = r.columns()
	spelled, err := planner.SpellStored(r.c.Ctx, &table, text, target, pretty, r.c.planning())
	if err != nil {
		return planner.Spelled{Text: text, Field: types.Field{Name: "expr", Type: types.Text}}
	}
	return spelled
}

// expression spells a stored expression as PostgreSQL would. target, unless zero, is the type that it is assigned to.
func (r *relation) expression(text string, target types.Type, pretty bool) string {
	return r.spelled(text, target, pretty).Text
}

// describe returns the name and type of a stored expression.
func (r *relation) describe(text string) types.Field {
	return r.spelled(text, types.Type{}, false).Field
}

// columnsIn lists the columns that stored expressions use, each once.
func (r *relation) columnsIn(texts ...string) (columns []string) {
	for _, text := range texts {
		for _, name := range r.spelled(text, types.Type{}, false).Columns {
			if !slices.Contains(columns, name) {
				columns = append(columns, name)
			}
		}
	}
	return columns
}

// viewDefinition is empty unless r is a view.
func (r *relation) viewDefinition(pretty bool) string {
	if r.View == "" {
		return ""
	} else if r.Dialect != "" {
		return " " + r.View + ";"
	} else if text, err := planner.SpellView(r.c.Ctx, r.Object, pretty, r.c.planning()); err == nil {
		return text + ";"
	}
	return " " + r.View + ";"
}
