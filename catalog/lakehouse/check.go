package lakehouse

import (
	"reflect"
	"slices"

	"github.com/ursusd/ursusd/catalog"
)

// checkDefinitions fails if the transaction's definitions do not fit with those that others have committed.
func (p *commitPlan) checkDefinitions() error {
	for _, c := range p.changes.sorted() {
		if err := p.checkDefinition(c); err != nil {
			return err
		}
	}
	return p.checkObjects(p.changes.definitions())
}

// checkDefinition fails if the object is no longer what the transaction took it for.
func (p *commitPlan) checkDefinition(c *change) error {
	current := p.state.ByID[c.was.ID]
	if reflect.DeepEqual(current, c.recorded) || c.redefined && reflect.DeepEqual(current, c.now) {
		if other := p.state.ByLocation[c.was.Location]; other == nil || other.ID == c.was.ID || c.was.Pinned != "" {
			return nil
		} else if c.redefined && c.now == nil && c.recorded != nil {
			return nil // dropped already, and its folder is another's
		}
	}
	return conflict(c.was, "altered or dropped")
}

func (p *commitPlan) checkObjects(put []*catalog.Object, drop []catalog.ID) error {
	if len(put)+len(drop) == 0 {
		return nil
	}
	after := p.state.With(put, drop)
	for _, o := range after.ByID {
		if after.ByKey[o.Key()] != o {
			return conflict(o, "created")
		}
		for _, need := range append(slices.Clip(o.Needs), catalog.Reference{ID: p.schemaID(o, put)}) {
			vanished := p.changes[o.ID] != nil && p.view.state.ByID[need.ID] != nil
			if after.ByID[need.ID] == nil && (vanished || slices.Contains(drop, need.ID)) {
				return conflict(o, "changed what depends on, or is needed by,")
			}
		}
	}
	return nil
}

// schemaID returns the ID that o's schema had when the transaction last looked, unless the transaction has made it anew.
func (p *commitPlan) schemaID(o *catalog.Object, put []*catalog.Object) catalog.ID {
	key := catalog.Key{Name: o.Schema}
	schema := p.view.state.ByKey[key]
	if schema == nil || o.Schema == DefaultSchema || slices.ContainsFunc(put, func(o *catalog.Object) bool { return o.Key() == key }) {
		return 0
	}
	return schema.ID
}
