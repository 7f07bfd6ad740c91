// Package text declares the functions and operators of strings and binary strings.
//
// Text is valid UTF-8, and positions in it count characters from 1. Most text
// is ASCII, so the hot functions test and convert eight bytes at a time.
package text

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"

	"github.com/ursusd/ursusd/internal/nested"
)

const (
	lowBits  = 0x0101010101010101
	highBits = 0x80 * lowBits
)

func word(s string, i int) uint64 { return binary.LittleEndian.Uint64(nested.Bytes(s)[i:]) }

// continuations counts the bytes of w that do not start a character.
func continuations(w uint64) int { return bits.OnesCount64(w &^ (w << 1) & highBits) }

// Length counts the characters of s.
func Length(s string) int {
	n := len(s)
	if n < 8 {
		return utf8.RuneCountInString(s)
	}
	i := 0
	for ; i+8 < len(s); i += 8 {
		n -= continuations(word(s, i))
	}
	return n - continuations(word(s, len(s)-8)>>(8*(i+8-len(s))))
}

// Advance returns the offset that lies n characters after offset i, or the end of s.
func Advance(s string, i int, n int64) int {
	if n >= int64(len(s)-i) {
		return len(s)
	}
	for ; n >= 8 && word(s, i)&highBits == 0; n -= 8 {
		i += 8
	}
	for ; n > 0 && i < len(s); n-- {
		for i++; i < len(s) && !utf8.RuneStart(s[i]); {
			i++
		}
	}
	return i
}

// unit is what a string's positions count: characters of text, or bytes of bytea.
type unit struct {
	length  func(s string) int
	advance func(s string, i int, n int64) int
}

var (
	characters = unit{Length, Advance}
	octets     = unit{
		func(s string) int { return len(s) },
		func(s string, i int, n int64) int { return int(min(int64(i)+max(n, 0), int64(len(s)))) },
	}
	unitsByType = map[string]unit{"text": characters, "bytea": octets}
)
