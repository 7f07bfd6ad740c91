// Package temp holds one connection's temporary tables, views and indexes.
//
// A Schema is immutable: a change returns a new one that shares the rows of
// the old. Rolling back is going back to an earlier Schema.
package temp

import (
	"maps"
	"slices"

	"github.com/ursusd/ursusd/catalog"
	"github.com/ursusd/ursusd/internal/vector"
	"github.com/ursusd/ursusd/storage/inmemory"
)

// SchemaName is the schema that holds every temporary relation.
const SchemaName = "pg_temp"

// Kind is what sort of relation a name stands for, as messages spell it.
type Kind string

// The kinds.
const (
	Table Kind = "table"
	View  Kind = "view"
	Index Kind = "index"
)

// Relation is a table, a view or an index.
type Relation struct {
	catalog.Table
	Kind Kind
	// Needs names the relations that it cannot outlive: an index's table, or all that a view reads.
	Needs []string
	// UniqueKey lists the columns of a unique index.
	UniqueKey []string
	// Constraint marks an index that a table's definition made.
	Constraint bool
	// DropOnCommit and EmptyOnCommit are a table's ON COMMIT action.
	DropOnCommit, EmptyOnCommit bool

	bytes int64
}

// Emptied returns the table r with no rows.
func (r Relation) Emptied() Relation {
	r.Source, r.bytes = inmemory.New(r.Fields), 0
	return r
}

// WithRows returns the table r with more rows, which it keeps.
func (r Relation) WithRows(rows *vector.Batch) Relation {
	r.bytes += rows.Size()
	r.Source = r.Source.(*inmemory.Table).With(rows)
	return r
}

// Schema is a set of relations. The zero value is empty.
type Schema struct{ relations map[string]*Relation }

// Get returns nil if there is no such relation.
func (s Schema) Get(name string) *Relation { return s.relations[name] }

// With adds or replaces a relation.
func (s Schema) With(r Relation) Schema {
	r.Schema = SchemaName
	relations := make(map[string]*Relation, len(s.relations)+1)
	maps.Copy(relations, s.relations)
	relations[r.Name] = &r
	return Schema{relations}
}

// Without removes a relation and all that need it.
func (s Schema) Without(name string) Schema {
	rest := Schema{maps.Clone(s.relations)}
	delete(rest.relations, name)
	for _, r := range rest.Needing(name) {
		rest = rest.Without(r.Name)
	}
	return rest
}

// Needing lists by name the relations that need the named one.
func (s Schema) Needing(name string) (relations []*Relation) {
	for _, other := range slices.Sorted(maps.Keys(s.relations)) {
		if r := s.relations[other]; slices.Contains(r.Needs, name) {
			relations = append(relations, r)
		}
	}
	return relations
}

// Committed applies the ON COMMIT actions.
func (s Schema) Committed() Schema {
	for name, r := range s.relations {
		if r.DropOnCommit {
			s = s.Without(name)
		} else if r.EmptyOnCommit && r.bytes > 0 {
			s = s.With(r.Emptied())
		}
	}
	return s
}

// Size is the memory that the rows take, in bytes.
func (s Schema) Size() (bytes int64) {
	for _, r := range s.relations {
		bytes += r.bytes
	}
	return bytes
}
