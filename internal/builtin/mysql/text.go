package mysql

import (
	"crypto/sha1"
	"encoding/hex"
	"hash/crc32"
	"strings"

	"github.com/ursusd/ursusd/internal/builtin/def"
)

func init() {
	def.Scalar("mysql_substring(text, int4, int4) text", "", def.Build(substring))
	def.Scalar("mysql_substring_index(text, text, int4) text", "", def.Build(substringIndex))
	def.Scalar("mysql_trim(text, text, bool, bool) text", "", def.Build(trim))
	def.Scalar("mysql_crc32(text) int8", "", def.Pure1(func(text string) int64 { return int64(crc32.ChecksumIEEE([]byte(text))) }))
	def.Scalar("mysql_sha1(text) text", "", def.Convert(func(dst []byte, text string) ([]byte, error) {
		sum := sha1.Sum([]byte(text))
		return hex.AppendEncode(dst, sum[:]), nil
	}))
	def.Scalar("mysql_pattern(text) text", "", def.Convert(func(dst []byte, pattern string) ([]byte, error) {
		options := "(?p)" // a dot does not match a line's end
		if rest, ignoresCase := strings.CutPrefix(pattern, "(?i)"); ignoresCase {
			options, pattern = "(?pi)", rest
		}
		return append(append(dst, options...), boundaries.Replace(pattern)...), nil
	}))
}

var boundaries = strings.NewReplacer(`\\`, `\\`, `\b`, `\y`, `\B`, `\Y`)

// substring counts a negative start from the end.
func substring(dst []byte, r *def.Row) ([]byte, error) {
	text, start, count := []rune(r.Str(0)), int(r.Int(1))-1, int(r.Int(2))
	if start < -1 {
		start += len(text) + 1
	}
	if start < 0 || start >= len(text) || count < 1 {
		return dst, nil
	}
	return append(dst, string(text[start:min(start+count, len(text))])...), nil
}

// substringIndex returns what is before a delimiter's nth appearance, or if n is negative, after its nth from the end.
func substringIndex(dst []byte, r *def.Row) ([]byte, error) {
	text, delimiter, n := r.Str(0), r.Str(1), int(r.Int(2))
	if delimiter == "" {
		return dst, nil
	}
	parts := strings.Split(text, delimiter)
	if n >= 0 {
		parts = parts[:min(n, len(parts))]
	} else {
		parts = parts[max(len(parts)+n, 0):]
	}
	return append(dst, strings.Join(parts, delimiter)...), nil
}

// trim removes whole repeats of a string, where PostgreSQL's takes a set of characters.
func trim(dst []byte, r *def.Row) ([]byte, error) {
	text, affix := r.Str(0), r.Str(1)
	for found := r.Bool(2) && affix != ""; found; {
		text, found = strings.CutPrefix(text, affix)
	}
	for found := r.Bool(3) && affix != ""; found; {
		text, found = strings.CutSuffix(text, affix)
	}
	return append(dst, text...), nil
}
