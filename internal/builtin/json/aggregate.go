package json

import (
	"strings"

	"github.com/ursusd/ursusd/internal/builtin/def"
	"github.com/ursusd/ursusd/internal/fn"
	"github.com/ursusd/ursusd/internal/nested"
	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/internal/types"
)

func init() {
	eachType(func(t string) {
		for suffix, note := range map[string]string{
			"": "", "_strict": " NULL values are left out.",
			"_unique": " A repeated key is an error.", "_unique_strict": " A repeated key is an error, and NULL values are left out.",
		} {
			c := collector{strict: strings.Contains(suffix, "strict"), unique: strings.Contains(suffix, "unique")}
			def.Aggregate(t+"_object_agg"+suffix+"(any, any) "+t+" nulls ordered", "Collects keys and values into an object."+note, c.with(c.object))
			if !c.unique {
				def.Aggregate(t+"_agg"+suffix+"(anyelement) "+t+" nulls ordered", "Collects values into an array."+note, c.with(c.array))
			}
		}
	})
}

type collector struct{ strict, unique bool }

// group is the rows of one group, and how to convert each argument.
type group struct {
	fn.Site
	args       []nested.Builder
	converters []converter
}

func (collector) with(write func([]byte, group) ([]byte, error)) func(fn.Site) fn.Accumulator {
	return func(site fn.Site) fn.Accumulator {
		converters, finish := convertersOf(site), finisher(site)
		var text []byte
		return def.Collect(site, func(dst []byte, args []nested.Builder) (_ []byte, err error) {
			if text, err = write(text[:0], group{site, args, converters}); err != nil {
				return dst, err
			}
			return finish(dst, nested.View(text))
		})
	}
}

func (c collector) array(dst []byte, g group) ([]byte, error) {
	dst = append(dst, '[')
	for _, item := range g.args[0].List().All {
		if item.Null && c.strict {
			continue
		}
		if dst = separate(dst); len(dst) > 1 && !item.Null && isStructured(g.Args[0]) {
			dst = append(dst, "\n "...)
		}
		dst = g.converters[0](dst, item)
	}
	return append(dst, ']'), nil
}

func (c collector) object(dst []byte, g group) (_ []byte, err error) {
	var seen map[string]bool
	if c.unique {
		seen = map[string]bool{}
	}
	dst = append(dst, "{ "...)
	for i, key := range g.args[0].List().All {
		before, member := len(dst), g.args[1].List().At(i)
		switch {
		case key.Null && g.Result.Is(types.JSONB):
			return dst, invalid("field name must not be null")
		case key.Null:
			return dst, errNullKey
		case before > len("{ "):
			dst = append(dst, ", "...)
		}
		start := len(dst)
		if dst, err = g.converters[0].appendKey(dst, g.Args[0], key); err != nil {
			return dst, err
		}
		if c.unique {
			if seen[string(dst[start:])] {
				return dst, duplicateKey(g.Result, dst[start:])
			}
			seen[string(dst[start:])] = true
		}
		if dst = g.converters[1](append(dst, " : "...), member); member.Null && c.strict {
			dst = dst[:before]
		}
	}
	return append(dst, " }"...), nil
}

func duplicateKey(t types.Type, key []byte) error {
	if t.Is(types.JSONB) {
		return pgerr.New(pgerr.DuplicateJSONObjectKeyValue, "duplicate JSON object key value")
	}
	return pgerr.New(pgerr.DuplicateJSONObjectKeyValue, "duplicate JSON object key value: %s", key)
}
