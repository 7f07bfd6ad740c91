package datetime

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/ursusd/ursusd/internal/types"
)

func TestCalendarAgreesWithPackageTime(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 20000 {
		date := MinDate + random.Int64N(EndDate-MinDate)>>random.IntN(10)
		want := time.Unix((date+UnixEpoch)*(Day/Second), 0).UTC()
		year, month, day := Civil(date)
		isoYear, week := ISOWeek(date)
		wantISOYear, wantWeek := want.ISOWeek()
		if year != want.Year() || month != int(want.Month()) || day != want.Day() || DateOf(year, month, day) != date ||
			Weekday(date) != int(want.Weekday()) || YearDay(date) != want.YearDay() || isoYear != wantISOYear || week != wantWeek {
			t.Fatalf("day %d is %d-%d-%d, in week %d of %d; want %v", date, year, month, day, week, isoYear, want)
		}
	}
}

func TestZonesLoadInAnyCase(t *testing.T) {
	for given, want := range map[string]string{
		"utc": "UTC", "AMERICA/port-au-prince": "America/Port-au-Prince", "etc/gmt+1": "Etc/GMT+1", "us/eastern": "US/Eastern",
		"-3.5": "<-03:30>+03:30", "utc+3": "UTC+3", "local": "", "../zoneinfo/UTC": "", "nowhere": "", "200": "",
	} {
		if location, err := LoadZone(given); err == nil && location.String() != want || err != nil && want != "" {
			t.Errorf("LoadZone(%q) = %v, %v; want %q", given, location, err, want)
		}
	}
}

func TestTimestampsReadBackInEveryStyle(t *testing.T) {
	location, err := LoadZone("America/New_York")
	if err != nil {
		t.Fatal(err)
	}
	random, zone := rand.New(rand.NewPCG(2, 2)), NewZone(location)
	for range 5000 {
		ts, style := random.Int64N(100*365*Day)-50*365*Day, Style{Notation: Notation(random.IntN(int(XSD) + 1)), Order: DMY}
		text := string(style.AppendTimestamp(nil, ts, zone))
		if got, err := (&Parser{Order: DMY, Zone: zone}).Timestamptz(text); got != ts {
			t.Fatalf("%d printed as %q, which reads as %d, %v", ts, text, got, err)
		}
	}
}

func TestIntervalsReadBackInEveryStyle(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	part := func(limit int64) int64 { return (random.Int64N(2*limit) - limit) * random.Int64N(2) }
	for range 5000 {
		v := Interval{Micros: part(1000 * Hour), Days: int32(part(100)), Months: int32(part(100))}
		for _, style := range []string{"postgres", "postgres_verbose", "sql_standard", "iso_8601"} {
			text := string(IntervalPrinter(style)(nil, v))
			if got, err := ParseInterval(text, types.Interval, style == "sql_standard"); got != v {
				t.Fatalf("%v printed as %q, which reads as %v, %v", v, text, got, err)
			}
		}
	}
}
