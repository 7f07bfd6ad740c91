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
	// Used names the temporary relations that have been looked up.
	Used []string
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
func (o *Overlay) Table(ctx context.Context, schema, name string) (*catalog.Table, error) {
	if schema != SchemaName {
		return o.Snapshot.Table(ctx, schema, name)
	}
	r := o.Temp.Get(name)
	if r == nil || r.Kind == Index {
		return nil, nil
	}
	if !slices.Contains(o.Used, name) {
		o.Used = append(o.Used, name)
	}
	return &r.Table, nil
}
