package session

import (
	"context"
	"slices"
	"sync"

	"github.com/ursusd/ursusd/catalog"
	"github.com/ursusd/ursusd/catalog/access"
	"github.com/ursusd/ursusd/internal/ident"
	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/sqlfront/ast"
)

// relations is a statement's fn.Relations. The engine's threads call it, so it
// keeps only the immutable objects of the statement's snapshot.
type relations struct {
	catalog catalog.Catalog
	objects func() []*catalog.Object
	// path begins with the temporary schema.
	path     []string
	readOnly bool
	actor    *access.Actor
	counts   *counts
	// found lists the tables that are only in storage.
	found func() []*catalog.Object
}

func (s *Session) newRelations(j *job) *relations {
	r := &relations{
		catalog: s.catalog, objects: sync.OnceValue(j.catalog.Objects), path: append([]string{catalog.TempSchema}, j.env.SearchPath...),
		readOnly: s.Settings.Get("transaction_read_only").On(), counts: s.counts, actor: j.actor,
	}
	r.found = sync.OnceValue(r.listFound)
	return r
}

// listFound takes a snapshot of its own. A schema that cannot be listed has no tables.
func (r *relations) listFound() (tables []*catalog.Object) {
	ctx, txn := context.Background(), r.catalog.Begin()
	defer txn.Rollback()
	snapshot, err := txn.Snapshot(ctx, true)
	if err != nil {
		return nil
	}
	defer snapshot.Close()
	recorded := map[catalog.Key]bool{}
	for _, o := range snapshot.Objects() {
		recorded[o.Key()] = true
	}
	schemas, _ := snapshot.Schemas(ctx)
	for _, schema := range schemas {
		names, _ := snapshot.Tables(ctx, schema)
		for _, name := range names {
			if o := (&catalog.Object{ID: catalog.FoundID(schema, name), Kind: catalog.KindTable, Schema: schema, Name: name}); !recorded[o.Key()] {
				tables = append(tables, o)
			}
		}
	}
	return tables
}

// first returns a relation that matches, or nil.
func (r *relations) first(match func(*catalog.Object) bool) *catalog.Object {
	for _, list := range []func() []*catalog.Object{r.objects, r.found} {
		for _, o := range list() {
			if o.Kind != catalog.KindSchema && o.Kind != catalog.KindFunction && match(o) {
				return o
			}
		}
	}
	return nil
}

func (r *relations) byOID(oid int64) *catalog.Object {
	return r.first(func(o *catalog.Object) bool { return int64(o.ID) == oid })
}

func (r *relations) byName(text string) (*catalog.Object, error) {
	name, err := ast.ParseName(text)
	if err != nil {
		return nil, err
	} else if name.Catalog != "" && name.Catalog != r.catalog.Name() {
		return nil, pgerr.New(pgerr.FeatureNotSupported, `cross-database references are not implemented: "%s"`, name)
	}
	schemas := r.path
	if name.Catalog = ""; name.Schema != "" {
		schemas = []string{name.Schema}
	}
	// Recorded objects come first, since listing storage is slow and a sequence is never there.
	for _, list := range []func() []*catalog.Object{r.objects, r.found} {
		for _, schema := range schemas {
			if i := slices.IndexFunc(list(), func(o *catalog.Object) bool { return o.Key() == catalog.Key{Schema: schema, Name: name.Name} }); i >= 0 {
				return list()[i], nil
			}
		}
	}
	return nil, pgerr.New(pgerr.UndefinedTable, `relation "%s" does not exist`, name)
}

func (r *relations) Find(name string) (int64, error) {
	o, err := r.byName(name)
	if err != nil {
		return 0, err
	}
	return int64(o.ID), nil
}

func (r *relations) Name(oid int64) string {
	o := r.byOID(oid)
	if o == nil {
		return ""
	} else if meant, _ := r.byName(ident.Quote(o.Name)); meant == o {
		return ident.Quote(o.Name)
	}
	return ident.Quote(o.Schema, o.Name)
}

func (r *relations) SequenceOf(table, column string) (string, error) {
	t, err := r.byName(table)
	if err != nil {
		return "", err
	} else if t.Columns != nil && !slices.ContainsFunc(t.Columns, func(c catalog.Column) bool { return c.Name == column }) {
		return "", pgerr.New(pgerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, column, t.Name)
	}
	for _, o := range r.objects() {
		if o.Sequence != nil && o.Sequence.Column == column && o.Needs[0].ID == t.ID {
			return ident.Quote(o.Schema, o.Name), nil
		}
	}
	return "", nil
}
