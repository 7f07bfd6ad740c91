package lakehouse

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/ursusd/ursusd/catalog"
)

// expectedAtOnce bounds the tables that are opened together.
const expectedAtOnce = 16

// Expect leaves what it reads with the view. Any error will be met again when the table is asked for.
func (s *snapshot) Expect(ctx context.Context, keys func() []catalog.Key) {
	if !s.Shelf.IsDistant() {
		return
	}
	var tables []*catalog.Object
	seen := map[catalog.Key]bool{}
	for queue := keys(); len(queue) > 0; queue = queue[1:] {
		key := queue[0]
		if o := s.objects.ByKey[key]; seen[key] {
			continue
		} else if o == nil {
			if locations, _ := s.listing.Find(ctx, key.Schema, key.Name); len(locations) == 1 && !s.isSpokenFor(locations[0]) {
				tables = append(tables, &catalog.Object{Location: locations[0]})
			}
		} else if o.Kind.HasRows() {
			tables = append(tables, o)
		} else {
			for _, b := range o.Bindings {
				queue = append(queue[:len(queue):len(queue)], catalog.Key{Schema: b.Object.Schema, Name: b.Object.Name})
			}
		}
		seen[key] = true
	}
	var tasks errgroup.Group
	tasks.SetLimit(expectedAtOnce)
	for i := 0; len(tables) > 1 && i < len(tables); i++ {
		tasks.Go(func() error {
			defer func() { _ = recover() }() // as an error would, it comes again where it can fail the statement
			if t, _ := s.openTable(ctx, tables[i], tables[i].ID != 0); t != nil && len(t.Fields) > 0 {
				t.Source.Estimate(0) // which reads the footers that planning needs
			}
			return nil
		})
	}
	_ = tasks.Wait()
}
