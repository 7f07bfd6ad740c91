package datetime

import "strings"

// Unit is a field of a date or time, or a unit of an interval.
type Unit uint8

// The units. Those up to UnitMillennium are lengths of time, from short to long.
const (
	NoUnit Unit = iota
	UnitMicrosecond
	UnitMillisecond
	UnitSecond
	UnitMinute
	UnitHour
	UnitDay
	UnitWeek
	UnitMonth
	UnitQuarter
	UnitYear
	UnitDecade
	UnitCentury
	UnitMillennium
	UnitTimezone
	UnitTimezoneHour
	UnitTimezoneMinute
	UnitDow
	UnitISODow
	UnitDoy
	UnitISOYear
	UnitJulian
	UnitEpoch
)

// significantLetters is how much of a unit's name PostgreSQL looks at.
const significantLetters = 10

var unitsByName = func() map[string]Unit {
	byName := map[string]Unit{}
	for unit, names := range [...]string{
		UnitMicrosecond: "us usec usecs usecond useconds microsecon",
		UnitMillisecond: "ms msec msecs msecond mseconds millisecon",
		UnitSecond:      "s sec secs second seconds",
		UnitMinute:      "m min mins minute minutes",
		UnitHour:        "h hr hrs hour hours",
		UnitDay:         "d day days",
		UnitWeek:        "w week weeks",
		UnitMonth:       "mon mons month months",
		UnitQuarter:     "qtr quarter",
		UnitYear:        "y yr yrs year years",
		UnitDecade:      "dec decs decade decades",
		UnitCentury:     "c cent century centuries",
		UnitMillennium:  "mil mils millennium millennia",
		UnitTimezone:    "timezone", UnitTimezoneHour: "timezone_h", UnitTimezoneMinute: "timezone_m",
		UnitDow: "dow", UnitISODow: "isodow", UnitDoy: "doy", UnitISOYear: "isoyear",
		UnitJulian: "j jd julian", UnitEpoch: "epoch",
	} {
		for name := range strings.FieldsSeq(names) {
			byName[name] = Unit(unit)
		}
	}
	return byName
}()

// UnitNamed returns the unit with a name or abbreviation, or NoUnit.
func UnitNamed(name string) Unit {
	return unitsByName[strings.ToLower(name[:min(len(name), significantLetters)])]
}

// Micros is the length of a unit up to UnitDay.
func (u Unit) Micros() int64 {
	return [...]int64{
		UnitMicrosecond: 1, UnitMillisecond: Millisecond, UnitSecond: Second,
		UnitMinute: Minute, UnitHour: Hour, UnitDay: Day,
	}[u]
}

// Months is the length of a unit from UnitMonth to UnitMillennium.
func (u Unit) Months() int64 { return [...]int64{1, 3, 12, 120, 1200, 12000}[u-UnitMonth] }

// DateField returns the function that extracts u from a finite date, or nil if dates have no such field.
func (u Unit) DateField() func(date int64) int64 { return dateFields[u] }

var dateFields = [UnitEpoch + 1]func(date int64) int64{
	UnitDay:        func(date int64) int64 { _, _, day := Civil(date); return int64(day) },
	UnitWeek:       func(date int64) int64 { _, week := ISOWeek(date); return int64(week) },
	UnitMonth:      func(date int64) int64 { _, month, _ := Civil(date); return int64(month) },
	UnitQuarter:    func(date int64) int64 { _, month, _ := Civil(date); return int64(month+2) / 3 },
	UnitYear:       func(date int64) int64 { year, _, _ := Civil(date); return skipZero(int64(year)) },
	UnitDecade:     func(date int64) int64 { return FloorDiv(yearOf(date), 10) },
	UnitCentury:    func(date int64) int64 { return skipZero(FloorDiv(yearOf(date)+99, 100)) },
	UnitMillennium: func(date int64) int64 { return skipZero(FloorDiv(yearOf(date)+999, 1000)) },
	UnitDow:        func(date int64) int64 { return int64(Weekday(date)) },
	UnitISODow:     func(date int64) int64 { return int64(ISOWeekday(date)) },
	UnitDoy:        func(date int64) int64 { return int64(YearDay(date)) },
	UnitISOYear:    func(date int64) int64 { year, _ := ISOWeek(date); return skipZero(int64(year)) },
	UnitJulian:     func(date int64) int64 { return date + JulianEpoch },
	UnitEpoch:      func(date int64) int64 { return (date + UnixEpoch) * (Day / Second) },
}

func yearOf(date int64) int64 {
	year, _, _ := Civil(date)
	return int64(year)
}

// skipZero renumbers the periods before the first, as history has no year 0.
func skipZero(n int64) int64 { return n + (n-1)>>63 }

// TruncDate returns the first day of the period, from UnitWeek to UnitMillennium, that holds a date.
func (u Unit) TruncDate(date int64) int64 {
	if u == UnitWeek {
		return date - int64(ISOWeekday(date)) + 1
	}
	year, month, day := Civil(date)
	switch u {
	case UnitMonth:
		return date - int64(day) + 1
	case UnitQuarter:
		return DateOf(year, (month-1)/3*3+1, 1)
	case UnitDecade:
		year = int(FloorDiv(int64(year), 10) * 10)
	case UnitCentury, UnitMillennium:
		years := u.Months() / 12
		year = int(FloorDiv(int64(year-1), years)*years + 1)
	}
	return DateOf(year, 1, 1)
}
