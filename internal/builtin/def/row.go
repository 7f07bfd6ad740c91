package def

import (
	"context"
	"errors"

	"github.com/ursusd/ursusd/internal/datetime"
	"github.com/ursusd/ursusd/internal/decimal"
	"github.com/ursusd/ursusd/internal/fn"
	"github.com/ursusd/ursusd/internal/nested"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/internal/vector"
)

// Row is one row of a call's arguments, for functions with many or of any type.
type Row struct {
	fn.Site
	Vectors []*vector.Vector
	Index   int
	// List is an empty builder that the body may use for this row.
	List nested.Builder

	classes []types.Class
	items   [][]byte
}

// NewRow returns the Row for a call.
func NewRow(site fn.Site) *Row {
	r := &Row{Site: site, items: make([][]byte, len(site.Args))}
	for _, t := range site.Args {
		r.classes = append(r.classes, t.Class())
	}
	return r
}

// Seek moves to a row of args.
func (r *Row) Seek(args []*vector.Vector, i int) {
	r.Vectors, r.Index = args, i
	r.List.Reset()
}

// Len is the number of arguments.
func (r *Row) Len() int { return len(r.Vectors) }

// IsNull reports whether an argument is NULL.
func (r *Row) IsNull(arg int) bool { return r.Vectors[arg].IsNull(r.Index) }

// AnyNull reports whether any argument is NULL.
func (r *Row) AnyNull() bool {
	for arg := range r.Vectors {
		if r.IsNull(arg) {
			return true
		}
	}
	return false
}

// Int returns an argument of the integer class.
func (r *Row) Int(arg int) int64 { return vector.Data[int64](r.Vectors[arg])[r.Index] }

// IntOr is Int for an argument that the call may lack.
func (r *Row) IntOr(arg int, absent int64) int64 {
	if arg >= r.Len() {
		return absent
	}
	return r.Int(arg)
}

// Bool returns a boolean argument.
func (r *Row) Bool(arg int) bool { return r.Int(arg) != 0 }

// Float returns an argument of the float class.
func (r *Row) Float(arg int) float64 { return vector.Data[float64](r.Vectors[arg])[r.Index] }

// Decimal returns a numeric argument.
func (r *Row) Decimal(arg int) decimal.Decimal { return r.Vectors[arg].Decimal(r.Index) }

// Interval returns an interval argument.
func (r *Row) Interval(arg int) datetime.Interval {
	return vector.Data[datetime.Interval](r.Vectors[arg])[r.Index]
}

// Str returns an argument of the bytes class.
func (r *Row) Str(arg int) string { return r.Vectors[arg].Str(r.Index) }

// StrOr is Str for an argument that the call may lack.
func (r *Row) StrOr(arg int, absent string) string {
	if arg >= r.Len() {
		return absent
	}
	return r.Str(arg)
}

// Array returns an array argument. NULL reads as the empty array.
func (r *Row) Array(arg int) nested.Array {
	if r.IsNull(arg) {
		return nested.Array{}
	}
	return nested.ReadArray(r.Str(arg))
}

// Item returns an argument of any class.
func (r *Row) Item(arg int) nested.Item {
	switch {
	case r.IsNull(arg):
		return nested.Null
	case r.classes[arg] == types.ClassBytes:
		return nested.Item{Data: r.Str(arg)}
	}
	r.items[arg] = nested.AppendRow(r.items[arg][:0], r.Vectors[arg], r.classes[arg], r.Index)
	return nested.Item{Data: nested.View(r.items[arg])}
}

// Rows adapts a function of a whole row.
func Rows[R Value](f func(*Row) (R, error)) Body {
	return Body{New: func(site fn.Site) fn.Kernel {
		row := NewRow(site)
		var result Result[R]
		return func(out *vector.Vector, args []*vector.Vector, n int) (err error) {
			values := result.Begin(out, n)
			for i := range values {
				if row.Seek(args, i); cancelled(site.Env, i) {
					return context.Canceled
				}
				if values[i], err = f(row); err != nil && result.Fails(i, err) {
					return err
				}
			}
			result.End(out)
			return nil
		}
	}}
}

// Build adapts a function that appends its result to dst: a string, or an item of any other class.
func Build(f func(dst []byte, r *Row) ([]byte, error)) Body {
	return Body{New: func(site fn.Site) fn.Kernel {
		row, results := NewRow(site), newItemSink(site)
		return func(out *vector.Vector, args []*vector.Vector, n int) error {
			return results.fill(out, n, func(dst []byte, i int) ([]byte, error) {
				row.Seek(args, i)
				return f(dst, row)
			})
		}
	}}
}

// Convert is Build for a function of one string.
func Convert(f func(dst []byte, s string) ([]byte, error)) Body {
	return Body{New: func(site fn.Site) fn.Kernel {
		results := newItemSink(site)
		return func(out *vector.Vector, args []*vector.Vector, n int) error {
			return results.fill(out, n, func(dst []byte, i int) ([]byte, error) { return f(dst, args[0].Str(i)) })
		}
	}}
}

// Return is how a Build function returns an item.
func Return(dst []byte, item nested.Item) ([]byte, error) {
	if item.Null {
		return dst, ErrNull
	}
	return append(dst, item.Data...), nil
}

// itemSink makes a vector of items that are produced one by one.
type itemSink struct {
	env   *fn.Env
	class types.Class
	items nested.Builder
	buf   []byte
}

func newItemSink(site fn.Site) itemSink { return itemSink{env: site.Env, class: site.Result.Class()} }

func (s *itemSink) fill(out *vector.Vector, n int, produce func(dst []byte, i int) ([]byte, error)) error {
	direct, total := s.class == types.ClassBytes, 0
	if s.items.Reset(); direct {
		out.ResetBytes(n)
	}
	for i := range n {
		item, err := produce(s.buf[:0], i)
		switch total += len(item); {
		case err != nil && !errors.Is(err, ErrNull):
			return err
		case cancelled(s.env, i):
			return context.Canceled
		case total > nested.MaxSize:
			return nested.ErrTooLarge
		case err != nil && direct:
			out.SetNull(i)
		case err != nil:
			s.items.AddNull()
		case direct:
			s.buf = item
			out.SetBytes(i, item)
		default:
			s.buf = item
			s.items.AddStr(nested.View(item))
		}
	}
	if !direct {
		s.items.Vector(out, s.class)
	}
	return nil
}
