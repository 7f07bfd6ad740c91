package format

import (
	"github.com/ursusd/ursusd/internal/builtin/def"
	"github.com/ursusd/ursusd/internal/datetime"
	"github.com/ursusd/ursusd/internal/types"
)

// moment is a timestamp or an interval, taken apart.
type moment struct {
	date, year, month, day int64
	clock                  int64
	offset                 int64
	zoneName               string
	isInterval             bool
}

// eraYear counts years back from 1 BC, as they are shown.
func (m *moment) eraYear(year int64) int64 {
	if year <= 0 && !m.isInterval {
		return 1 - year
	}
	return year
}

func (m *moment) yearDay() int64 {
	if m.isInterval {
		return (m.year*12+m.month)*30 + m.day
	}
	return int64(datetime.YearDay(m.date))
}

func (m *moment) isoYear() int64 {
	year, _ := datetime.ISOWeek(m.date)
	return int64(year)
}

func (m *moment) century() int64 {
	switch {
	case m.isInterval:
		return m.year / 100
	case m.year > 0:
		return (m.year-1)/100 + 1
	}
	return m.year/100 - 1
}

// romanMonth indexes romanMonths. A negative interval counts back from December.
func (m *moment) romanMonth() int64 {
	if m.month < 0 || m.isInterval && m.year < 0 {
		return (m.month + 12) % 12
	}
	return (m.month + 11) % 12
}

func (m *moment) hour() int64 { return m.clock / datetime.Hour }

func (m *moment) hour12() int64 {
	if hour := m.hour() % 12; hour != 0 {
		return hour
	}
	return 12
}

// numberField is a keyword that stands for a number.
type numberField struct {
	width int
	of    func(*moment) int64
}

var numberFields = func() map[string]numberField {
	fields := map[string]numberField{
		"HH24": {2, (*moment).hour}, "HH12": {2, (*moment).hour12}, "HH": {2, (*moment).hour12},
		"MI":   {2, func(m *moment) int64 { return m.clock / datetime.Minute % 60 }},
		"SS":   {2, func(m *moment) int64 { return m.clock / datetime.Second % 60 }},
		"SSSS": {0, func(m *moment) int64 { return m.clock / datetime.Second }},
		"MM":   {2, func(m *moment) int64 { return m.month }},
		"DD":   {2, func(m *moment) int64 { return m.day }},
		"DDD":  {3, (*moment).yearDay}, "CC": {2, (*moment).century},
		"IDDD": {3, func(m *moment) int64 { return m.date - datetime.ISOWeekStart(int(m.isoYear()), 1) + 1 }},
		"D":    {1, func(m *moment) int64 { return int64(datetime.Weekday(m.date) + 1) }},
		"ID":   {1, func(m *moment) int64 { return int64(datetime.ISOWeekday(m.date)) }},
		"WW":   {2, func(m *moment) int64 { return (m.yearDay()-1)/7 + 1 }},
		"IW":   {2, func(m *moment) int64 { return datetime.UnitWeek.DateField()(m.date) }},
		"W":    {1, func(m *moment) int64 { return (m.day-1)/7 + 1 }},
		"Q":    {1, func(m *moment) int64 { return (m.month-1)/3 + 1 }},
		"J":    {0, func(m *moment) int64 { return m.date + datetime.JulianEpoch }},
		"TZM":  {2, func(m *moment) int64 { return max(m.offset, -m.offset) / 60 % 60 }},
	}
	for digits, unit := 1, int64(10); digits <= types.MaxSecondDigits; digits, unit = digits+1, unit*10 {
		fields["FF"+string(rune('0'+digits))] = numberField{digits, func(m *moment) int64 { return m.clock % datetime.Second * unit / datetime.Second }}
		if modulus := unit; digits <= 4 {
			if digits == 4 {
				modulus = 1 << 62 // every digit
			}
			fields["YYYY"[:digits]] = numberField{digits, func(m *moment) int64 { return m.eraYear(m.year) % modulus }}
			fields["IYYY"[:digits]] = numberField{digits, func(m *moment) int64 { return m.eraYear(m.isoYear()) % modulus }}
		}
	}
	fields["SSSSS"], fields["MS"], fields["US"] = fields["SSSS"], fields["FF3"], fields["FF6"]
	return fields
}()

// read takes the first argument apart, and reports whether it is finite.
func (m *moment) read(r *def.Row, zone *datetime.Zone) bool {
	if m.isInterval {
		v := r.Interval(0)
		m.year, m.month, m.day, m.clock = int64(v.Months/12), int64(v.Months%12), int64(v.Days), v.Micros
		m.date = datetime.DateOf(int(m.year), int(max(m.month, 0)), int(m.day))
		return v.Inf() == 0
	}
	ts := r.Int(0)
	if datetime.IsInf(ts) {
		return false
	}
	if zone != nil {
		m.offset, m.zoneName = zone.Offset(ts), zone.Abbreviation(ts)
	}
	m.date, m.clock = datetime.Split(ts + m.offset*datetime.Second)
	year, month, day := datetime.Civil(m.date)
	m.year, m.month, m.day = int64(year), int64(month), int64(day)
	return true
}
