package datetime

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ursusd/ursusd/internal/types"
)

// ParseInterval reads an interval of type t, whose fields say what a bare
// number means. In the SQL standard's style a leading minus sign covers every part.
func ParseInterval(text string, t types.Type, sqlStandard bool) (Interval, error) {
	fieldMask, _ := t.IntervalFields()
	var sum intervalSum
	var buf [maxTokens]token
	tokens, err := tokenize(buf[:0], text)
	if err == nil && len(tokens) == 1 {
		if word := keywords[tokens[0].text]; word.kind == constantKeyword && IsInf(int64(word.value)) {
			return infiniteInterval(word.value), nil
		}
	}
	if err == nil {
		err = sum.readTokens(tokens, fieldMask, sqlStandard)
	}
	if errors.Is(err, errSyntax) {
		sum = intervalSum{}
		err = sum.readISO(text)
	}
	if errors.Is(err, errField) || err == nil && sum.overflow {
		err = errIntervalField
	}
	if err != nil {
		return Interval{}, describe(err, "interval", text)
	}
	v, err := NewInterval(sum.years*12+sum.months, sum.days, sum.micros)
	if err != nil {
		return v, err
	}
	return v.Fit(t)
}

// intervalSum adds up the parts of an interval as they are read.
type intervalSum struct {
	years, months, days, micros int64
	overflow                    bool
}

func (s *intervalSum) addMicros(n, unit int64) {
	var fits bool
	s.micros, fits = mulAdd(s.micros, n, unit)
	s.overflow = s.overflow || !fits
}

func (s *intervalSum) addTo(part *int64, n, unit int64) {
	*part += n * unit
	s.overflow = s.overflow || n != int64(int32(n)) || *part != int64(int32(*part))
}

// add adds a whole number and a fraction of a unit. The fraction spills into smaller units.
func (s *intervalSum) add(unit Unit, whole int64, part float64) {
	days := part
	switch {
	case unit < UnitDay:
		s.addMicros(whole, unit.Micros())
		s.addFraction(part, unit.Micros())
		return
	case unit >= UnitYear:
		s.addTo(&s.years, whole, unit.Months()/12)
		s.addTo(&s.months, int64(math.RoundToEven(part*float64(unit.Months()/12)*12)), 1)
		return
	case unit == UnitMonth:
		s.addTo(&s.months, whole, 1)
		days *= daysPerMonth
	case unit == UnitWeek:
		s.addTo(&s.days, whole, 7)
		days *= 7
	default:
		s.addTo(&s.days, whole, 1)
	}
	days, part = math.Modf(days)
	s.addTo(&s.days, int64(days), 1)
	s.addFraction(part, Day)
}

func (s *intervalSum) addFraction(part float64, unit int64) {
	micros, rest := math.Modf(float64(part * float64(unit)))
	if math.Abs(rest) > 0.5 {
		micros += math.Copysign(1, rest)
	}
	s.addMicros(int64(micros), 1)
}

// The sets of units, one bit each, that seconds with a fraction and a clock time give.
const (
	secondUnits = 1<<UnitMicrosecond | 1<<UnitMillisecond | 1<<UnitSecond
	clockUnits  = secondUnits | 1<<UnitMinute | 1<<UnitHour
)

// readTokens goes from right to left, so that each unit is known before its number.
func (s *intervalSum) readTokens(tokens []token, fieldMask int, sqlStandard bool) error {
	signed := func(t token) bool { return t.text[0] == '-' || t.text[0] == '+' }
	allNegative := sqlStandard && len(tokens) > 0 && tokens[0].text[0] == '-' && !slices.ContainsFunc(tokens[1:], signed)
	unit, awaitsNumber, ago, seen := lastField(fieldMask), false, false, 0
	for i, t := range slices.Backward(tokens) {
		if t.kind == wordToken {
			if t.text == "ago" && i == len(tokens)-1 {
				ago, unit = true, NoUnit
				continue
			}
			if unit = UnitNamed(t.text); unit == NoUnit || awaitsNumber {
				return errSyntax
			}
			awaitsNumber = true
			continue
		}
		var err error
		gives := clockUnits
		if negative := allNegative || t.text[0] == '-'; strings.Contains(t.text, ":") {
			unit, err = UnitDay, s.readClock(t.text, negative, fieldMask == types.IntervalMinute|types.IntervalSecond)
		} else {
			gives, err = s.readNumber(t.text, negative, &unit)
		}
		if err != nil {
			return err
		}
		if seen&gives != 0 {
			return errSyntax
		}
		seen, awaitsNumber = seen|gives, false
	}
	if seen == 0 || awaitsNumber {
		return errSyntax
	}
	if ago {
		s.overflow = s.overflow || s.micros == math.MinInt64 || min(s.years, s.months, s.days) == math.MinInt32
		s.years, s.months, s.days, s.micros = -s.years, -s.months, -s.days, -s.micros
	}
	return nil
}

func (s *intervalSum) readClock(text string, negative, noHours bool) error {
	clock, err := parseClock(strings.TrimLeft(text, "+-"), noHours)
	sign := int64(1)
	if negative {
		sign = -1
	}
	s.addMicros(clock.hour, sign*Hour)
	s.addMicros(clock.belowHour(), sign)
	return err
}

// readNumber reads a count of unit, or years-months, and sets the unit of a bare number before it.
func (s *intervalSum) readNumber(text string, negative bool, unit *Unit) (gives int, err error) {
	whole, rest, err := leadingInt(text, 64)
	if err != nil {
		return 0, err
	}
	if negative && whole > 0 {
		whole = -whole
	}
	if at(rest, 0) == '-' {
		var months int64
		if months, rest, err = leadingInt(rest[1:], 32); err != nil || months < 0 || months > 11 || whole != int64(int32(whole)) {
			return 0, errField
		}
		if rest != "" {
			return 0, errSyntax
		}
		if negative {
			months = -months
		}
		whole, *unit = whole*12+months, UnitMonth
	}
	part, err := fraction(rest)
	if err != nil || *unit == NoUnit || *unit == UnitQuarter || *unit > UnitMillennium {
		return 0, errSyntax
	}
	if negative {
		part = -part
	}
	s.add(*unit, whole, part)
	switch gives = 1 << *unit; {
	case *unit == UnitSecond && part != 0:
		gives = secondUnits
	case *unit == UnitHour:
		*unit = UnitDay
	}
	return gives, nil
}

const isoNumber = `(-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)`

var (
	isoDesignated = regexp.MustCompile(`^` + isoNumber + `([A-Z])`)
	isoHalves     = [2]struct {
		designators     string
		units           []Unit
		basic, extended *regexp.Regexp
	}{
		{
			"YMDW", []Unit{UnitYear, UnitMonth, UnitDay, UnitWeek},
			regexp.MustCompile(`^(\d{4})(\d\d)(\d\d(?:\.\d*)?)$`),
			regexp.MustCompile(`^` + isoNumber + `(?:-` + isoNumber + `(?:-` + isoNumber + `)?)?$`),
		},
		{
			"HMS", []Unit{UnitHour, UnitMinute, UnitSecond},
			regexp.MustCompile(`^(\d\d)(\d\d)(\d\d(?:\.\d*)?)$`),
			regexp.MustCompile(`^` + isoNumber + `(?::` + isoNumber + `(?::` + isoNumber + `)?)?$`),
		},
	}
)

// readISO reads ISO 8601's forms: P1Y2M3DT4H5M6S, P0001-02-03T04:05:06 or P00010203T040506.
func (s *intervalSum) readISO(text string) error {
	if len(text) < 2 || text[0] != 'P' {
		return errSyntax
	}
	for i, rest := range strings.SplitN(text[1:], "T", 2) {
		half := isoHalves[i]
		numbers := half.basic.FindStringSubmatch(rest)
		if numbers == nil {
			numbers = half.extended.FindStringSubmatch(rest)
		}
		for j := 1; j < len(numbers); j++ {
			s.addISO(half.units[j-1], numbers[j])
		}
		for numbers == nil && rest != "" {
			match := isoDesignated.FindStringSubmatch(rest)
			if match == nil || !strings.Contains(half.designators, match[2]) {
				return errSyntax
			}
			s.addISO(half.units[strings.Index(half.designators, match[2])], match[1])
			rest = rest[len(match[0]):]
		}
	}
	return nil
}

func (s *intervalSum) addISO(unit Unit, number string) {
	x, _ := strconv.ParseFloat(number, 64) // an absent part is 0, and a huge one infinite
	if math.Abs(x) > 1e15 {
		s.overflow = true
		return
	}
	whole, part := math.Modf(x)
	s.add(unit, int64(whole), part)
}
