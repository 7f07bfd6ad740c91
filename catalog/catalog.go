// Package catalog names things: databases, their schemas and the tables in them.
// The backends live in the packages below this one.
package catalog

import (
	"context"

	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/storage"
)

// Catalog is a database. It is safe for concurrent use.
type Catalog interface {
	Name() string
	// Snapshot begins one statement's view of the catalog.
	Snapshot() Snapshot
}

// Snapshot sees every change made before it began, and gives the same table
// each time that it is asked for a name. It belongs to one goroutine.
type Snapshot interface {
	// Schemas lists the schema names, sorted.
	Schemas(ctx context.Context) ([]string, error)
	// Tables lists a schema's relation names, sorted, and opens none of them.
	Tables(ctx context.Context, schema string) ([]string, error)
	// Table returns nil if there is no such relation.
	Table(ctx context.Context, schema, name string) (*Table, error)
	// Close releases what the snapshot holds open. Its tables can no longer be read.
	Close()
}

// Table is a relation: stored rows or a view.
type Table struct {
	Catalog, Schema, Name string
	Fields                []types.Field
	// Source holds the rows. It is nil for a view.
	Source storage.Source
	// View is the SELECT that defines a view.
	View string
	// Homes gives the schema that each bare table name in View meant when the view was defined.
	Homes map[string]string
}
