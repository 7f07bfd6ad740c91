package cache

import (
	"sync"

	"github.com/ursusd/ursusd/internal/keys"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/internal/vector"
	"github.com/ursusd/ursusd/storage"
)

// chunk is one column of a segment, at its narrowest width or as dictionary codes.
type chunk struct {
	column *vector.Vector
	sketch keys.Sketch
}

var decodeBuffers = sync.Pool{New: func() any { return new(vector.Vector) }}

// Column serves a request from the cache, or from decode, which fills the request's Scratch.
func (c *Cache) Column(key Key, class types.Class, request storage.Request, decode func(storage.Request) error) (*vector.Vector, error) {
	if request.NoCache {
		if request.Scratch == nil {
			request.Scratch = new(vector.Vector)
		}
		return request.Scratch, decode(request)
	}
	cached, err := Get(c, key, func() (chunk, int64, error) {
		buffer := decodeBuffers.Get().(*vector.Vector)
		defer decodeBuffers.Put(buffer)
		if err := decode(storage.Request{Scratch: buffer}); err != nil {
			return chunk{}, 0, err
		}
		ch := chunk{column: buffer.Clone(), sketch: keys.NewSketch(class, buffer)}
		size := ch.column.Size() + 8*int64(len(ch.sketch))
		if dict := ch.column.Dict; dict != nil {
			size += dict.Size()
		}
		return ch, size, nil
	})
	return cached.column, err
}

// Distinct estimates the distinct values of a column of a file, if all its segments are cached.
func (c *Cache) Distinct(column Key, segments int) (estimate float64, ok bool) {
	sketches := make([]keys.Sketch, segments)
	for segment := range sketches {
		column.Segment = segment
		cached, ok := Peek[chunk](c, column)
		if !ok {
			return 0, false
		}
		sketches[segment] = cached.sketch
	}
	var all keys.Sketch
	for _, sketch := range sketches {
		all = all.Merge(sketch)
	}
	return all.Distinct(), true
}

// Converted returns a column that is computed from a stored one, whose key has a Variant.
func (c *Cache) Converted(key Key, convert func() (*vector.Vector, error)) (*vector.Vector, error) {
	return Get(c, key, func() (*vector.Vector, int64, error) {
		column, err := convert()
		if err != nil {
			return nil, 0, err
		}
		column = column.Flat(new(vector.Vector)).Clone()
		return column, column.Size(), nil
	})
}
