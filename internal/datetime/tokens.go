package datetime

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/ursusd/ursusd/internal/pgerr"
)

// A token's kind says what it looks like. Its meaning depends on its neighbours.
type tokenKind uint8

const (
	numberToken tokenKind = iota // 1999, 1.5
	dateToken                    // 1999-01-08, jan/8, america/lima
	timeToken                    // 04:05:06.7
	signedToken                  // +05:30, -1.5
	wordToken                    // january, -infinity
)

type token struct {
	kind tokenKind
	text string // in lower case
}

const maxTokens = 25

// What can be wrong with an input. describe turns each into a full report.
var (
	errSyntax        = errors.New("bad syntax")
	errField         = errors.New("field out of range")
	errMonthOrDay    = errors.New("month or day out of range")
	errOffset        = errors.New("zone offset out of range")
	errIntervalField = errors.New("interval field out of range")
)

func describe(err error, typeName, text string) error {
	field := pgerr.New(pgerr.DatetimeFieldOverflow, `date/time field value out of range: "%s"`, text)
	switch {
	case errors.Is(err, errSyntax):
		return pgerr.New(pgerr.InvalidDatetimeFormat, `invalid input syntax for type %s: "%s"`, typeName, text)
	case errors.Is(err, errField):
		return field
	case errors.Is(err, errMonthOrDay):
		return field.WithHint(`Perhaps you need a different "datestyle" setting.`)
	case errors.Is(err, errOffset):
		return pgerr.New(pgerr.InvalidTimeZoneDisplacementValue, `time zone displacement out of range: "%s"`, text)
	case errors.Is(err, errIntervalField):
		return pgerr.New(pgerr.IntervalFieldOverflow, `interval field value out of range: "%s"`, text)
	case errors.Is(err, ErrDateRange), errors.Is(err, ErrTimestampRange):
		return pgerr.New(pgerr.DatetimeFieldOverflow, `%v: "%s"`, err, text)
	}
	return err
}

const (
	digits  = "0123456789"
	letters = "abcdefghijklmnopqrstuvwxyz"
	spaces  = " \t\n\r\v\f"
)

func isDigit(c byte) bool  { return c-'0' <= 9 }
func isLetter(c byte) bool { return c-'a' < 26 }

// at returns s[i], or 0 past the end.
func at(s string, i int) byte {
	if i < len(s) {
		return s[i]
	}
	return 0
}

// skip returns the first position from i on that holds none of set.
func skip(s string, i int, set string) int {
	for i < len(s) && strings.IndexByte(set, s[i]) >= 0 {
		i++
	}
	return i
}

func tokenize(tokens []token, text string) ([]token, error) {
	s := strings.ToLower(text)
	for s != "" {
		var kind tokenKind
		var end int
		switch c := s[0]; {
		case isDigit(c):
			kind, end = scanNumeric(s)
		case c == '.':
			kind, end = numberToken, skip(s, 1, digits)
		case isLetter(c):
			kind, end = scanWord(s)
		case c == '+' || c == '-':
			if start := skip(s, 1, spaces); start > 1 {
				s = s[:1] + s[start:]
			}
			if kind, end = wordToken, skip(s, 1, letters); isDigit(at(s, 1)) {
				kind, end = signedToken, skip(s, 1, digits+":.-")
			}
			if end == 1 {
				return nil, errSyntax
			}
		case c >= ' ' && c <= '~' || c >= '\t' && c <= '\r':
			s = s[1:]
			continue
		default:
			return nil, errSyntax
		}
		if len(tokens) == maxTokens {
			return nil, errSyntax
		}
		tokens, s = append(tokens, token{kind, s[:end]}), s[end:]
	}
	return tokens, nil
}

func scanNumeric(s string) (tokenKind, int) {
	end := skip(s, 0, digits)
	switch delimiter := at(s, end); delimiter {
	case ':':
		return timeToken, skip(s, end, digits+":.")
	case '-', '/', '.':
		if !isDigit(at(s, end+1)) {
			return dateToken, skip(s, end, digits+letters+string(delimiter))
		}
		if end = skip(s, end+1, digits); delimiter == '.' && at(s, end) != '.' {
			return numberToken, end
		}
		if at(s, end) == delimiter {
			end = skip(s, end, digits+string(delimiter))
		}
		return dateToken, end
	}
	return numberToken, end
}

func scanWord(s string) (tokenKind, int) {
	end := skip(s, 0, letters)
	next := at(s, end)
	_, keyword := keywords[s[:end]]
	if next == '-' || next == '/' || next == '.' || (next == '+' || isDigit(next)) && !keyword {
		return dateToken, skip(s, end, digits+letters+"+-/_.:")
	}
	return wordToken, end
}

// leadingInt reads the integer that s starts with, or 0 if there is none.
func leadingInt(s string, bits int) (n int64, rest string, err error) {
	start := 0
	if at(s, 0) == '-' || at(s, 0) == '+' {
		start = 1
	}
	end := skip(s, start, digits)
	if end == start {
		return 0, s, nil
	}
	if n, err = strconv.ParseInt(s[:end], 10, bits); err != nil {
		return 0, s, errField
	}
	return n, s[end:], nil
}

// fraction reads a point and the digits after it. An empty string is 0.
func fraction(s string) (float64, error) {
	switch {
	case s == "" || s == ".":
		return 0, nil
	case s[0] != '.' || skip(s, 1, digits) < len(s):
		return 0, errSyntax
	}
	return strconv.ParseFloat(s, 64)
}

func fractionMicros(s string) (int64, error) {
	f, err := fraction(s)
	return int64(math.RoundToEven(f * Second)), err
}

// clockParts is a time as it was written.
type clockParts struct{ hour, minute, second, micros int64 }

// belowHour is the time without its hours, which alone can overflow.
func (c clockParts) belowHour() int64 { return c.minute*Minute + c.second*Second + c.micros }

// parseClock reads h:m, h:m:s, h:m:s.f or m:s.f. With noHours, h:m is m:s instead.
func parseClock(s string, noHours bool) (c clockParts, err error) {
	if c.hour, s, err = leadingInt(s, 64); err != nil {
		return c, err
	}
	if at(s, 0) != ':' {
		return c, errSyntax
	}
	if c.minute, s, err = leadingInt(s[1:], 32); err != nil {
		return c, err
	}
	if at(s, 0) == ':' {
		if c.second, s, err = leadingInt(s[1:], 32); err != nil {
			return c, err
		}
	} else if s != "" || noHours {
		c = clockParts{minute: c.hour, second: c.minute}
	}
	if c.micros, err = fractionMicros(s); err != nil {
		return c, err
	}
	if c.hour < 0 || c.minute < 0 || c.minute > 59 || c.second < 0 || c.second > 60 {
		return c, errField
	}
	return c, nil
}

// ParseOffset reads a zone offset such as +05:30 or -0800.
func ParseOffset(s string) (int64, error) {
	if at(s, 0) != '+' && at(s, 0) != '-' {
		return 0, errSyntax
	}
	var parts [3]int64
	rest, n := s, 0
	for ; n < len(parts) && (n == 0 || at(rest, 0) == ':'); n++ {
		var err error
		if parts[n], rest, err = leadingInt(rest[1:], 32); err != nil {
			return 0, errOffset
		}
	}
	hour, minute, second := parts[0], parts[1], parts[2]
	if n == 1 && rest == "" && len(s) > 3 {
		hour, minute = hour/100, hour%100
	}
	switch offset := hour*3600 + minute*60 + second; {
	case hour < 0 || hour > 15 || minute < 0 || minute > 59 || second < 0 || second > 59:
		return 0, errOffset
	case rest != "":
		return 0, errSyntax
	case s[0] == '-':
		return -offset, nil
	default:
		return offset, nil
	}
}
