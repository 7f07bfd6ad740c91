package cache

import (
	"errors"
	"sync"
	"time"

	"github.com/ursusd/ursusd/internal/keys"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/internal/vector"
	"github.com/ursusd/ursusd/storage"
)

// chunk is one column of a segment, at its narrowest width or as dictionary codes.
type chunk struct {
	column *vector.Vector
	sketch keys.Sketch
	made   time.Time
}

func (ch chunk) size() int64 {
	size := ch.column.Size() + 8*int64(len(ch.sketch))
	if dict := ch.column.Dict; dict != nil {
		size += dict.Size()
	}
	return size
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
		ch := chunk{column: buffer.Clone(), sketch: keys.NewSketch(class, buffer), made: time.Now()}
		return ch, ch.size(), nil
	})
	return cached.column, err
}

// Distinct estimates the distinct values of a column of a file, if all its segments are cached.
func (c *Cache) Distinct(column Key, segments int) (estimate float64, ok bool) {
	if whole, ok := Peek[coded](c, column.at(codedSegment)); ok {
		return float64(whole[0].Dict.Len()), true
	}
	chunks, ok := c.chunks(column, segments)
	return distinctIn(chunks), ok
}

var errIncomplete = errors.New("the column is not wholly cached")

func (c *Cache) chunks(column Key, segments int) (all []chunk, whole bool) {
	for segment := range segments {
		cached, ok := Peek[chunk](c, column.at(segment))
		if !ok {
			return nil, false
		}
		all = append(all, cached)
	}
	return all, true
}

func distinctIn(chunks []chunk) float64 {
	var all keys.Sketch
	for _, ch := range chunks {
		all = all.Merge(ch.sketch)
	}
	return all.Distinct()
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
