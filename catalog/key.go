package catalog

import (
	"slices"

	"github.com/ursusd/ursusd/internal/ident"
)

// IsUnique reports whether no two rows may share the constraint's key.
func (c Constraint) IsUnique() bool { return c.Kind == Unique || c.Kind == PrimaryKey }

// IsKeyOn reports whether c makes just these columns unique, in any order.
func (c Constraint) IsKeyOn(columns []string) bool {
	return c.IsUnique() && c.Condition == "" && slices.Equal(slices.Sorted(slices.Values(c.Columns)), slices.Sorted(slices.Values(columns)))
}

// KeyExpressions returns the key as SQL text.
func (c Constraint) KeyExpressions() []string {
	if len(c.Expressions) > 0 {
		return c.Expressions
	}
	key := make([]string, len(c.Columns))
	for i, name := range c.Columns {
		key[i] = ident.Quote(name)
	}
	return key
}
