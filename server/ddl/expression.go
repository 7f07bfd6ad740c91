package ddl

import (
	"slices"

	"github.com/ursusd/ursusd/catalog"
	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/planner"
	"github.com/ursusd/ursusd/sqlfront"
)

// stored is an expression in a definition.
type stored struct {
	text  *string
	place planner.Place
	// column is the one that a default or a generation expression is for.
	column types.Field
}

func ofColumn(c *catalog.Column) []stored {
	field := types.Field{Name: c.Name, Type: c.Type}
	return []stored{{&c.Default, planner.InDefault, field}, {&c.Generated, planner.InGenerated, field}}
}

func ofConstraint(c *catalog.Constraint) []stored {
	if c.Kind == catalog.Check {
		return []stored{{text: &c.Condition, place: planner.InCheck}}
	}
	return ofIndex(&c.Condition, c.Expressions)
}

func ofIndex(condition *string, lists ...[]string) []stored {
	all := []stored{{text: condition, place: planner.InPredicate}}
	for _, list := range lists {
		for i := range list {
			all = append(all, stored{text: &list[i], place: planner.InIndex})
		}
	}
	return all
}

func expressionsOf(o *catalog.Object) (all []stored) {
	if o.Index != nil {
		return ofIndex(&o.Index.Condition, o.Index.Keys, o.Index.Included)
	}
	for i := range o.Columns {
		all = append(all, ofColumn(&o.Columns[i])...)
	}
	for i := range o.Constraints {
		all = append(all, ofConstraint(&o.Constraints[i])...)
	}
	return all
}

// respell checks expressions of a table or an index, and gives each name in
// them its lasting spelling, after rename, if not nil, has had its say. It returns those names.
func (d *definer) respell(o *catalog.Object, expressions []stored, rename func(*planner.Mention)) (all []planner.Mention) {
	table := o
	if o.Index != nil {
		table = new(d.edit(o.Needs[0]))
	}
	for _, e := range expressions {
		if *e.text == "" {
			continue
		}
		spellings := map[int]string{}
		for _, m := range must(planner.BindStored(d.ctx, table, *e.text, e.place, e.column, d.look())) {
			if i := columnIndex(table, m.Column); e.place == planner.InGenerated && i >= 0 && table.Columns[i].Generated != "" {
				fail(pgerr.InvalidObjectDefinition, `cannot use generated column "%s" in column generation expression`, m.Column)
			} else if rename != nil {
				rename(&m)
			}
			all, spellings[m.Pos] = append(all, m), m.Spelling()
		}
		*e.text = sqlfront.Respell(*e.text, spellings)
	}
	return all
}

func (d *definer) mentionsColumn(o *catalog.Object, expressions []stored, column string) bool {
	return slices.ContainsFunc(d.respell(o, expressions, nil), func(m planner.Mention) bool { return m.Column == column })
}

// settle checks all the expressions of a table or an index, and works out what it needs.
func (d *definer) settle(o *catalog.Object) {
	mentions := d.respell(o, expressionsOf(o), nil)
	switch {
	case o.Index != nil:
		o.Needs = o.Needs[:1:1]
	case o.Kind == catalog.KindTable:
		o.Needs = nil
	}
	for _, m := range mentions {
		if m.Column == "" {
			need(o, m.Object)
		}
	}
	for _, c := range o.Constraints {
		if c.Kind == catalog.ForeignKey {
			need(o, c.Parent)
		}
	}
}

func need(o *catalog.Object, r catalog.Reference) {
	if r.Schema == catalog.TempSchema && !isTemporary(o) {
		panic(pgerr.Unsupported("a lasting %s that uses a temporary object", o.Kind))
	} else if r.ID != o.ID && !slices.ContainsFunc(o.Needs, func(other catalog.Reference) bool { return other.ID == r.ID }) {
		o.Needs = append(slices.Clip(o.Needs), r)
	}
}

// bind makes a view or a function need what its text names.
func bind(o *catalog.Object, bindings []catalog.Binding) {
	o.Bindings, o.Needs = bindings, nil
	for _, b := range bindings {
		if b.Object.ID != 0 { // files are no object
			need(o, b.Object)
		}
	}
}

// redefine is update for a change that may touch expressions or foreign keys.
func (d *definer) redefine(o *catalog.Object, change func(*catalog.Object)) {
	d.update(o, func(edited *catalog.Object) {
		change(edited)
		d.settle(edited)
	})
}
