package mount

import (
	"hash/fnv"
	"slices"
	"strings"

	"github.com/ursusd/ursusd/catalog"
	"github.com/ursusd/ursusd/internal/ident"
)

// crossing translates what one catalog's connections see into what another's do.
type crossing struct{ from, to *View }

func (c crossing) schema(name string) string { return c.to.NameOf(c.from.Resolve(name)) }

// id keeps apart the objects that have one ID in two catalogs, as tables found under one name do.
// Crossings compose: by way of a third catalog, or there and back, an ID comes out the same.
func (c crossing) id(id catalog.ID) catalog.ID {
	const found, anyOID = 1 << 30, 1 << 14 // an ID stays on its side of both
	mask := salt(c.from) ^ salt(c.to)
	switch {
	case id < anyOID:
		return id
	case id < found:
		return id ^ mask%anyOID
	}
	return id ^ mask%found
}

func salt(v *View) catalog.ID {
	h := fnv.New32a()
	_, _ = h.Write([]byte(v.Name()))
	return catalog.ID(h.Sum32())
}

func (c crossing) reference(r catalog.Reference) catalog.Reference {
	if r.Schema != "" {
		r.ID, r.Schema = c.id(r.ID), c.schema(r.Schema)
	}
	return r
}

func (c crossing) object(original *catalog.Object) *catalog.Object {
	if c.from == c.to {
		return original
	}
	o := *original
	if o.ID = c.id(o.ID); o.Kind == catalog.KindSchema {
		o.Name = c.schema(o.Name)
	} else {
		o.Schema = c.schema(o.Schema)
	}
	// An expression spells out the schema of each function and sequence in it, and its object needs those.
	var spellings []string
	o.Needs = slices.Clone(o.Needs)
	for i, was := range o.Needs {
		o.Needs[i] = c.reference(was)
		spellings = append(spellings, ident.Quote(was.Schema, was.Name), ident.Quote(o.Needs[i].Schema, was.Name))
	}
	respell := strings.NewReplacer(spellings...).Replace
	o.Columns, o.Constraints, o.Bindings = slices.Clone(o.Columns), slices.Clone(o.Constraints), slices.Clone(o.Bindings)
	for i, column := range o.Columns {
		o.Columns[i].Default, o.Columns[i].Generated = respell(column.Default), respell(column.Generated)
	}
	for i, k := range o.Constraints {
		k.Parent, k.Condition, k.Expressions = c.reference(k.Parent), respell(k.Condition), each(k.Expressions, respell)
		o.Constraints[i] = k
	}
	for i, b := range o.Bindings {
		o.Bindings[i].Object = c.reference(b.Object)
	}
	if o.Index != nil {
		o.Index = new(*o.Index)
		o.Index.Keys, o.Index.Condition = each(o.Index.Keys, respell), respell(o.Index.Condition)
	}
	if o.Sequence != nil {
		o.Sequence = new(*o.Sequence)
		o.Sequence.Counter = c.id(o.Sequence.Counter)
	}
	return &o
}

func each(texts []string, change func(string) string) []string {
	changed := slices.Clone(texts)
	for i, text := range texts {
		changed[i] = change(text)
	}
	return changed
}

func (c crossing) table(original *catalog.Table) *catalog.Table {
	if original == nil || c.from == c.to {
		return original
	}
	t := *original
	t.Object = c.object(t.Object)
	return &t
}
