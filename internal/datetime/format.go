package datetime

import (
	"strconv"
	"strings"
)

// FieldOrder says how a date such as 01/02/03 is read.
type FieldOrder uint8

// The orders.
const (
	MDY FieldOrder = iota
	DMY
	YMD
)

// Notation is a way to print dates.
type Notation uint8

// The notations. XSD is ISO 8601 as JSON uses it, with a T and minutes in every offset.
const (
	ISO Notation = iota
	SQL
	German
	Postgres
	XSD
)

// Style is the DateStyle setting.
type Style struct {
	Notation Notation
	Order    FieldOrder
}

// StyleNamed reads DateStyle as SHOW prints it.
func StyleNamed(name string) Style {
	notation, order, _ := strings.Cut(name, ", ")
	return Style{notationsByName[notation], ordersByName[order]}
}

var (
	notationsByName = map[string]Notation{"SQL": SQL, "German": German, "Postgres": Postgres}
	ordersByName    = map[string]FieldOrder{"DMY": DMY, "YMD": YMD}
)

func appendPair(dst []byte, n int) []byte {
	return append(dst, byte('0'+uint(n)/10), byte('0'+uint(n)%10))
}

// AppendPadded appends a number that is not negative, with zeros up to a width.
func AppendPadded(dst []byte, n int64, width int) []byte {
	switch {
	case width == 2 && n < 100:
		return appendPair(dst, int(n))
	case width == 4 && n < 10000:
		return appendPair(appendPair(dst, int(n/100)), int(n%100))
	}
	for limit := int64(10); width > 1; limit, width = limit*10, width-1 {
		if n < limit {
			dst = append(dst, '0')
		}
	}
	return strconv.AppendUint(dst, uint64(n), 10)
}

func appendInfinity(dst []byte, negative bool) []byte {
	if negative {
		dst = append(dst, '-')
	}
	return append(dst, "infinity"...)
}

func appendYear(dst []byte, year int) []byte {
	if year <= 0 {
		year = 1 - year
	}
	return AppendPadded(dst, int64(year), 4)
}

// The dates of 0001-01-01 and 10000-01-01.
const (
	firstDayAD = -730119
	year10000  = 2921940
)

func appendEra(dst []byte, date int64) []byte {
	if date < firstDayAD {
		return append(dst, " BC"...)
	}
	return dst
}

// AppendDate prints a date.
func (s Style) AppendDate(dst []byte, date int64) []byte {
	if (s.Notation == ISO || s.Notation == XSD) && date >= firstDayAD && date < year10000 {
		year, month, day := Civil(date)
		y, m, d := uint32(year), byte(month), byte(day)
		return append(dst, '0'+byte(y/1000), '0'+byte(y/100%10), '0'+byte(y/10%10), '0'+byte(y%10), '-', '0'+m/10, '0'+m%10, '-', '0'+d/10, '0'+d%10)
	}
	if IsInfDate(date) {
		return appendInfinity(dst, date < 0)
	}
	return appendEra(s.appendDay(dst, date), date)
}

func (s Style) appendDay(dst []byte, date int64) []byte {
	year, month, day := Civil(date)
	if s.Notation == ISO || s.Notation == XSD {
		dst = append(appendYear(dst, year), '-')
		return appendPair(append(appendPair(dst, month), '-'), day)
	}
	first, second, delimiter := month, day, [...]byte{SQL: '/', German: '.', Postgres: '-'}[s.Notation]
	if s.Order == DMY || s.Notation == German {
		first, second = day, month
	}
	dst = append(appendPair(dst, first), delimiter)
	return appendYear(append(appendPair(dst, second), delimiter), year)
}

// AppendTime prints a time of day, or a longer time that is not negative.
func AppendTime(dst []byte, micros int64) []byte { return appendClock(dst, uint64(micros), 2) }

func appendClock(dst []byte, micros uint64, hourWidth int) []byte {
	dst = append(AppendPadded(dst, int64(micros/Hour), hourWidth), ':')
	dst = append(appendPair(dst, int(micros/Minute%60)), ':')
	return appendFraction(appendPair(dst, int(micros/Second%60)), int(micros%Second))
}

func appendFraction(dst []byte, micros int) []byte {
	if micros == 0 {
		return dst
	}
	dst = appendPair(appendPair(appendPair(append(dst, '.'), micros/10000), micros/100%100), micros%100)
	for dst[len(dst)-1] == '0' {
		dst = dst[:len(dst)-1]
	}
	return dst
}

// AppendOffset prints a zone offset, without minutes or seconds that are zero.
func AppendOffset(dst []byte, offset int64) []byte { return Style{}.appendOffset(dst, offset) }

func (s Style) appendOffset(dst []byte, offset int64) []byte {
	sign := byte('+')
	if offset < 0 {
		sign, offset = '-', -offset
	}
	dst = AppendPadded(append(dst, sign), offset/3600, 2)
	if offset%3600 != 0 || s.Notation == XSD {
		dst = appendPair(append(dst, ':'), int(offset/60%60))
	}
	if offset%60 != 0 {
		dst = appendPair(append(dst, ':'), int(offset%60))
	}
	return dst
}

// AppendTimetz prints a time with time zone.
func (s Style) AppendTimetz(dst []byte, t Timetz) []byte {
	return s.appendOffset(AppendTime(dst, t.Micros), t.Offset)
}

// AppendTimestamp prints a timestamp in a zone, or without one if zone is nil.
func (s Style) AppendTimestamp(dst []byte, ts int64, zone *Zone) []byte {
	if IsInf(ts) {
		return appendInfinity(dst, ts < 0)
	}
	local := ts
	if zone != nil {
		local = zone.Local(ts)
	}
	date, clock := Split(local)
	switch s.Notation {
	case Postgres:
		dst = s.appendWordy(dst, date, clock)
	case XSD:
		dst = AppendTime(append(s.appendDay(dst, date), 'T'), clock)
	default:
		dst = AppendTime(append(s.appendDay(dst, date), ' '), clock)
	}
	switch {
	case zone == nil:
	case s.Notation == ISO || s.Notation == XSD:
		dst = s.appendOffset(dst, zone.Offset(ts))
	default:
		dst = append(append(dst, ' '), zone.Abbreviation(ts)...)
	}
	return appendEra(dst, date)
}

// appendWordy prints the Postgres notation: Wed Dec 17 07:37:16 1997.
func (s Style) appendWordy(dst []byte, date, clock int64) []byte {
	year, month, day := Civil(date)
	dst = append(append(dst, DayNames[Weekday(date)][:3]...), ' ')
	if s.Order == DMY {
		dst = append(append(appendPair(dst, day), ' '), MonthNames[month-1][:3]...)
	} else {
		dst = appendPair(append(append(dst, MonthNames[month-1][:3]...), ' '), day)
	}
	return appendYear(append(AppendTime(append(dst, ' '), clock), ' '), year)
}
