package datetime

import (
	"strings"

	"github.com/ursusd/ursusd/internal/types"
)

// Parser reads dates and times in every form that PostgreSQL does. It serves one thread.
type Parser struct {
	Order FieldOrder
	Zone  *Zone
	Now   int64 // the instant that "now" and "today" refer to
}

// Date reads a date.
func (p *Parser) Date(text string) (int64, error) {
	if date, ok := isoDate(text); ok && len(text) == len("2000-01-01") {
		return date, nil
	}
	d, err := p.decode(text, false)
	switch {
	case err != nil:
	case d.has(hasConstant):
		return DatePart(d.constant), nil
	case ValidDate(d.date()):
		return d.date(), nil
	default:
		err = ErrDateRange
	}
	return 0, describe(err, "date", text)
}

// Timestamp reads a timestamp without time zone, and ignores any zone in the text.
func (p *Parser) Timestamp(text string) (int64, error) {
	return p.timestamp(text, "timestamp", false)
}

// Timestamptz reads a timestamp with time zone.
func (p *Parser) Timestamptz(text string) (int64, error) {
	return p.timestamp(text, types.Timestamptz.String(), true)
}

func (p *Parser) timestamp(text, typeName string, zoned bool) (int64, error) {
	usual, offset, hasOffset := cutOffset(text)
	switch local, ok := isoTimestamp(usual); {
	case ok && !zoned:
		return local, nil
	case ok && hasOffset:
		return local - offset*Second, nil
	case ok:
		return p.Zone.FromLocal(local)
	}
	d, err := p.decode(text, false)
	if err == nil {
		if d.has(hasConstant) {
			return d.constant, nil
		}
		clock := d.clock()
		if zoned {
			clock -= d.offsetOn(d.date()) * Second
		}
		var ts int64
		if ts, err = Join(d.date(), clock); err == nil {
			return ts, nil
		}
	}
	return 0, describe(err, typeName, text)
}

// Time reads a time without time zone.
func (p *Parser) Time(text string) (int64, error) {
	t, err := p.timetz(text, "time")
	return t.Micros, err
}

// Timetz reads a time with time zone.
func (p *Parser) Timetz(text string) (Timetz, error) { return p.timetz(text, types.Timetz.String()) }

func (p *Parser) timetz(text, typeName string) (Timetz, error) {
	d, err := p.decode(text, true)
	if err != nil {
		return Timetz{}, describe(err, typeName, text)
	}
	date := p.today()
	if d.has(hasDate) {
		date = d.date()
	}
	return Timetz{Micros: d.clock(), Offset: d.offsetOn(date)}, nil
}

func (p *Parser) today() int64 { return DatePart(p.Zone.Local(p.Now)) }

// pair reads the two digits at s[i], or returns a number too large for any field.
func pair(s string, i int) int {
	if !isDigit(s[i]) || !isDigit(s[i+1]) {
		return 10000
	}
	return int(s[i]-'0')*10 + int(s[i+1]-'0')
}

// isoDate reads a valid YYYY-MM-DD at the start of s: the usual form, without the general decoder.
func isoDate(s string) (int64, bool) {
	if len(s) < 10 || s[4] != '-' || s[7] != '-' {
		return 0, false
	}
	year, month, day := pair(s, 0)*100+pair(s, 2), pair(s, 5), pair(s, 8)
	if year < 1 || year > 9999 || month < 1 || month > 12 || day < 1 || day > DaysIn(year, month) {
		return 0, false
	}
	return DateOf(year, month, day), true
}

// cutOffset removes a Z, +HH or +HH:MM from the end of s.
func cutOffset(s string) (rest string, offset int64, found bool) {
	i := strings.LastIndexAny(s, "+-Z")
	if i < len("2000-01-01 00:00:00") {
		return s, 0, false
	}
	if s[i:] == "Z" {
		return s[:i], 0, true
	}
	if offset, err := ParseOffset(s[i:]); err == nil && isDigit(at(s, i+1)) {
		return s[:i], offset, true
	}
	return s, 0, false
}

// isoTimestamp is isoDate for YYYY-MM-DD HH:MM:SS with up to six more digits.
func isoTimestamp(s string) (int64, bool) {
	date, ok := isoDate(s)
	if !ok || len(s) < 19 || len(s) > 26 || s[10] != ' ' && s[10] != 'T' || s[13] != ':' || s[16] != ':' {
		return 0, false
	}
	hour, minute, second := pair(s, 11), pair(s, 14), pair(s, 17)
	micros, unit := 0, Second
	for i := 20; i < len(s); i++ {
		unit /= 10
		micros += int(s[i]-'0') * unit
		ok = ok && isDigit(s[i])
	}
	ok = ok && hour < 24 && minute < 60 && second < 60 && (len(s) == 19 || s[19] == '.')
	return date*Day + int64(hour*Hour+minute*Minute+second*Second+micros), ok
}
