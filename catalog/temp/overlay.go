package temp

import (
	"context"
	"maps"
	"slices"

	"github.com/ursusd/ursusd/catalog"
)

// Overlay is a catalog snapshot with a connection's temporary schema added.
type Overlay struct {
	catalog.Snapshot
	Temp Schema
	// Found lists the relations that have been looked up, temporary or not.
	Found []*catalog.Table
}

// Tables implements catalog.Snapshot.
func (o *Overlay) Tables(ctx context.Context, schema string) ([]string, error) {
	if schema != SchemaName {
		return o.Snapshot.Tables(ctx, schema)
	}
	names := slices.Sorted(maps.Keys(o.Temp.relations))
	return slices.DeleteFunc(names, func(name string) bool { return o.Temp.Get(name).Kind == Index }), nil
}

// Table implements catalog.Snapshot.
func (o *Overlay) Table(ctx context.Context, schema, name string) (table *catalog.Table, err error) {
	if schema != SchemaName {
		table, err = o.Snapshot.Table(ctx, schema, name)
	} else if r := o.Temp.Get(name); r != nil && r.Kind != Index {
		table = &r.Table
	}
	if table != nil && !slices.Contains(o.Found, table) {
		o.Found = append(o.Found, table)
	}
	return table, err
}
