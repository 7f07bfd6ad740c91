package text

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ursusd/ursusd/internal/builtin/def"
	"github.com/ursusd/ursusd/internal/nested"
)

func init() {
	def.Scalar("lpad(text, int4, text = ' ') text", "Fills on the left to a length, or cuts to it.", pad(true))
	def.Scalar("rpad(text, int4, text = ' ') text", "Fills on the right to a length, or cuts to it.", pad(false))
	def.Scalar("repeat(text, int4) text", "Repeats a string.", def.Build(func(dst []byte, r *def.Row) ([]byte, error) {
		return appendRepeated(dst, r.Str(0), r.Int(1))
	}))
	def.Scalar("replace(text, text, text) text", "Replaces every occurrence of the second string by the third.", def.Build(replace))
	def.Scalar("translate(text, text, text) text",
		"Replaces each character of the second string by its counterpart in the third, or removes it.", def.Build(translate))
	def.Scalar("reverse(text) text total", "Reverses the characters.", def.Convert(reverse))

	const docSplit = "Splits at a delimiter, or into characters if it is NULL. Fields equal to the third argument become NULL."
	for _, args := range []string{"(text, text)", "(text, text, text)"} {
		def.Scalar("string_to_array"+args+" text[] nulls", docSplit, def.Build(func(dst []byte, r *def.Row) ([]byte, error) {
			if r.IsNull(0) {
				return dst, def.ErrNull
			}
			split(&r.List, r)
			return r.List.AppendArray(dst)
		}))
		def.Set("string_to_table"+args+" text nulls", docSplit, func(r *def.Row, columns []nested.Builder) error {
			split(&columns[0], r)
			return nil
		})
	}
}

func appendRepeated(dst []byte, s string, count int64) ([]byte, error) {
	size := int(max(count, 0)) * len(s)
	if size > nested.MaxSize-4 {
		return dst, nested.ErrTooLarge
	}
	start := len(dst)
	dst = slices.Grow(dst, size)[:start+size]
	for filled := copy(dst[start:], s); filled < size; {
		filled += copy(dst[start+filled:], dst[start:start+filled])
	}
	return dst, nil
}

func pad(left bool) def.Body {
	return def.Build(func(dst []byte, r *def.Row) ([]byte, error) {
		s, length, fill := r.Str(0), r.Int(1), r.Str(2)
		missing, period := length-int64(Length(s)), int64(Length(fill))
		switch {
		case missing <= 0 || period == 0:
			return append(dst, s[:Advance(s, 0, length)]...), nil
		case length*utf8.UTFMax > int64(nested.MaxSize)-4:
			return dst, nested.ErrTooLarge
		case !left:
			dst, s = append(dst, s...), ""
		}
		dst, err := appendRepeated(dst, fill, missing/period)
		return append(append(dst, fill[:Advance(fill, 0, missing%period)]...), s...), err
	})
}

func replace(dst []byte, r *def.Row) ([]byte, error) {
	s, from, to := r.Str(0), r.Str(1), r.Str(2)
	for from != "" {
		i := strings.Index(s, from)
		if i < 0 {
			break
		}
		if dst, s = append(append(dst, s[:i]...), to...), s[i+len(from):]; len(dst) > nested.MaxSize {
			return dst, nested.ErrTooLarge
		}
	}
	return append(dst, s...), nil
}

func translate(dst []byte, r *def.Row) ([]byte, error) {
	from, to := r.Str(1), r.Str(2)
	for _, c := range r.Str(0) {
		i := strings.IndexRune(from, c)
		if i < 0 {
			dst = utf8.AppendRune(dst, c)
			continue
		}
		start := Advance(to, 0, int64(Length(from[:i])))
		dst = append(dst, to[start:Advance(to, start, 1)]...)
	}
	return dst, nil
}

func reverse(dst []byte, s string) ([]byte, error) {
	for s != "" {
		r, size := utf8.DecodeLastRuneInString(s)
		dst, s = utf8.AppendRune(dst, r), s[:len(s)-size]
	}
	return dst, nil
}

func split(fields *nested.Builder, r *def.Row) {
	s, delimiter, null := r.Item(0).Data, r.Item(1), nested.Null
	if r.Len() > 2 {
		null = r.Item(2)
	}
	add := func(field string) bool {
		fields.Add(nested.Item{Data: field, Null: !null.Null && field == null.Data})
		return true
	}
	switch {
	case s == "":
	case !delimiter.Null && delimiter.Data == "":
		add(s)
	default:
		strings.SplitSeq(s, delimiter.Data)(add)
	}
}
