package catalog

// Definition is the part of an object that only SQL gives a meaning. A catalog just keeps it.
// Expressions and queries are SQL text.
type Definition struct {
	Owner   string `json:"owner,omitempty"`
	Comment string `json:"comment,omitempty"`
	// View is the SELECT of a view or a materialized view.
	View string `json:"view,omitempty"`
	// Homes gives the schema that each bare table name in View meant when the view was defined.
	Homes map[string]string `json:"homes,omitempty"`
	// Constraints are all that a change to a table's rows must keep, unique indexes included.
	Constraints []Constraint `json:"constraints,omitempty"`
}

// ColumnDefinition is the same for a column.
type ColumnDefinition struct {
	Comment string `json:"comment,omitempty"`
	// Default is nextval('...') for a serial or an identity column.
	Default  string   `json:"default,omitempty"`
	Identity Identity `json:"identity,omitempty"`
	// Generated computes a stored column from the others.
	Generated string `json:"generated,omitempty"`
}

// Identity says when an identity column takes its default.
type Identity string

// The kinds of identity.
const (
	Always    Identity = "always"
	ByDefault Identity = "by default"
)

// ConstraintKind is what a constraint asks.
type ConstraintKind string

// The kinds.
const (
	Check      ConstraintKind = "check"
	Unique     ConstraintKind = "unique"
	PrimaryKey ConstraintKind = "primary key"
	ForeignKey ConstraintKind = "foreign key"
)

// Constraint is a rule on a table's rows.
type Constraint struct {
	Name string         `json:"name"`
	Kind ConstraintKind `json:"kind"`
	// Columns are a key's. Expressions stand in their place in a unique index that has any.
	Columns     []string `json:"columns,omitempty"`
	Expressions []string `json:"expressions,omitempty"`
	// Condition is a CHECK's, or the WHERE of a partial unique index.
	Condition        string `json:"condition,omitempty"`
	NullsNotDistinct bool   `json:"nullsNotDistinct,omitempty"`
	// OfIndex marks one that CREATE UNIQUE INDEX made.
	OfIndex bool `json:"ofIndex,omitempty"`

	// Parent and ParentColumns are what a foreign key refers to.
	Parent        Reference `json:"parent,omitzero"`
	ParentColumns []string  `json:"parentColumns,omitempty"`
	MatchFull     bool      `json:"matchFull,omitempty"`
	OnDelete      Action    `json:"onDelete,omitempty"`
	OnUpdate      Action    `json:"onUpdate,omitempty"`
}

// Action is what happens to the rows that refer to a key that goes. The zero value is NO ACTION.
type Action string

// The actions.
const (
	Restrict   Action = "restrict"
	Cascade    Action = "cascade"
	SetNull    Action = "set null"
	SetDefault Action = "set default"
)

// Find returns the object that r points to among those that have been Put, or else one that has only r's name.
func (r Reference) Find(s Snapshot) *Object {
	for _, o := range s.Objects() {
		if o.ID == r.ID {
			return o
		}
	}
	return &Object{ID: r.ID, Kind: KindTable, Schema: r.Schema, Name: r.Name}
}
