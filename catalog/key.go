package catalog

import "github.com/ursusd/ursusd/internal/ident"

// IsUnique reports whether no two rows may share the constraint's key.
func (c Constraint) IsUnique() bool { return c.Kind == Unique || c.Kind == PrimaryKey }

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
