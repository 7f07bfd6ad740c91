package text

import (
	"strings"
	"unicode/utf8"

	"github.com/ursusd/ursusd/internal/builtin/def"
	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/internal/vector"
)

func init() {
	const docLength = "The number of characters, or of bytes in a binary string."
	def.Scalar("length char_length character_length(text) int4 total", docLength, def.Kernel(lengths))
	def.Scalar("length char_length character_length(bpchar) int4", docLength, def.Pure1(func(s string) int64 {
		return int64(Length(def.Unpad(s)))
	}))
	def.Scalar("length(bytea) int4 total", docLength, sizes(1))
	def.Scalar("octet_length(T) int4 total for text bpchar bytea", "The number of bytes.", sizes(1))
	def.Scalar("bit_length(T) int4 total for text bytea", "The number of bits.", sizes(8))

	const docPosition = "Where the second string first occurs in the first, or 0."
	def.Scalar("position strpos(text, text) int4", docPosition, characters.position())
	def.Scalar("position(bytea, bytea) int4", docPosition, octets.position())
	def.Scalar("^@ starts_with(text, text) bool", "Whether the first string starts with the second.", def.Pure2(strings.HasPrefix))

	def.Scalar("ascii(text) int4", "The code point of the first character.", def.Pure1(func(s string) int64 {
		r, size := utf8.DecodeRuneInString(s)
		return int64(r) * int64(min(size, 1))
	}))
	def.Scalar("chr(int4) text", "The character with a code point.", def.Build(chr))
}

func lengths(out *vector.Vector, args []*vector.Vector, n int) error {
	results, views := out.ResetInts(n), vector.Data[vector.View](args[0])
	for i := range views {
		if w := &views[i]; w.Len() <= vector.MaxInline {
			results[i] = int64(w.Len() - continuations(w.Head) - continuations(w.Tail))
		} else {
			results[i] = int64(Length(args[0].Str(i)))
		}
	}
	out.Measure()
	return nil
}

func sizes(perByte int64) def.Body {
	return def.Kernel(func(out *vector.Vector, args []*vector.Vector, n int) error {
		results := out.ResetInts(n)
		for i, w := range vector.Data[vector.View](args[0]) {
			results[i] = int64(w.Len()) * perByte
		}
		out.Measure()
		return nil
	})
}

func (u unit) position() def.Body {
	return def.Pure2(func(s, part string) int64 {
		if i := strings.Index(s, part); i >= 0 {
			return int64(u.length(s[:i]) + 1)
		}
		return 0
	})
}

func chr(dst []byte, r *def.Row) ([]byte, error) {
	switch code := r.Int(0); {
	case code < 0:
		return dst, pgerr.New(pgerr.InvalidParameterValue, "character number must be positive")
	case code == 0:
		return dst, pgerr.New(pgerr.ProgramLimitExceeded, "null character not permitted")
	case code > utf8.MaxRune:
		return dst, pgerr.New(pgerr.ProgramLimitExceeded, "requested character too large for encoding: %d", code)
	case !utf8.ValidRune(rune(code)):
		return dst, pgerr.New(pgerr.ProgramLimitExceeded, "requested character not valid for encoding: %d", code)
	default:
		return utf8.AppendRune(dst, rune(code)), nil
	}
}
