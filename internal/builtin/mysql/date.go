package mysql

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/ursusd/ursusd/internal/builtin/def"
	"github.com/ursusd/ursusd/internal/datetime"
	"github.com/ursusd/ursusd/internal/pgerr"
)

func init() {
	def.Scalar("mysql_datetime(text) timestamp", "", def.Try1(parseDatetime))
	def.Scalar("mysql_time(text) time", "", def.Try1(parseTime))
	def.Scalar("mysql_str_to_date(text, text) timestamp", "", def.Try2(scanDate))
	def.Scalar("mysql_months(timestamp, timestamp) int8", "", def.Pure2(monthsBetween))
	def.Scalar("mysql_date_format(timestamp, text) text", "", def.Build(func(dst []byte, r *def.Row) ([]byte, error) {
		return appendDate(dst, r.Int(0), r.Str(1))
	}))
	def.Scalar("mysql_text(timestamp) text", "", def.Build(func(dst []byte, r *def.Row) ([]byte, error) {
		if r.Int(0)%datetime.Second != 0 {
			return appendDate(dst, r.Int(0), "%Y-%m-%d %T.%f")
		}
		return appendDate(dst, r.Int(0), "%Y-%m-%d %T")
	}))
	def.Scalar("mysql_week(date, int4, bool) int4", "", def.Rows(func(r *def.Row) (int64, error) {
		if !r.Bool(2) {
			_, number := week(r.Int(0), int(r.Int(1)))
			return int64(number), nil
		}
		year, number := week(r.Int(0), int(r.Int(1))|carries)
		return int64(100*year + number), nil
	}))
}

// The bits of a week's mode. Without carries, the days before the first week are in week 0.
const (
	fromMonday = 1 << iota
	carries
	otherFirstWeek
)

func week(date int64, mode int) (year, number int) {
	first := func(year int) int64 { // the start of a year's first week
		newYear := datetime.DateOf(year, 1, 1)
		into := int64(datetime.Weekday(newYear)+7-mode&fromMonday) % 7
		// That is either the first with four days in the year, or the first that begins in it.
		if byMajority := (mode&fromMonday != 0) != (mode&otherFirstWeek != 0); into == 0 || byMajority && into < 4 {
			return newYear - into
		}
		return newYear - into + 7
	}
	switch year, _, _ = datetime.Civil(date); {
	case date < first(year) && mode&carries == 0:
		return year, 0
	case date < first(year):
		year--
	case date >= first(year+1) && mode&carries != 0:
		year++
	}
	return year, int(date-first(year))/7 + 1
}

// monthsBetween counts whole months.
func monthsBetween(from, to int64) int64 {
	if from > to {
		return -monthsBetween(to, from)
	}
	place := func(ts int64) (months int, rest int64) {
		date, clock := datetime.Split(ts)
		year, month, day := datetime.Civil(date)
		return 12*year + month, int64(day)*datetime.Day + clock
	}
	fromMonths, fromRest := place(from)
	toMonths, toRest := place(to)
	if toRest < fromRest {
		toMonths--
	}
	return int64(toMonths - fromMonths)
}

func appendDate(dst []byte, ts int64, format string) ([]byte, error) {
	if datetime.IsInf(ts) || format == "" {
		return dst, def.ErrNull
	}
	date, clock := datetime.Split(ts)
	year, month, day := datetime.Civil(date)
	hour, minute, second, micros := datetime.Clock(clock)
	number := func(n, width int) { dst = datetime.AppendPadded(dst, int64(max(n, 0)), width) }
	for i := 0; i < len(format); i++ {
		if format[i] != '%' || i+1 == len(format) {
			dst = append(dst, format[i])
			continue
		}
		i++
		switch c := format[i]; c {
		case 'Y':
			number(year, 4)
		case 'y':
			number(year%100, 2)
		case 'm', 'c':
			number(month, widthOf(c))
		case 'M':
			dst = append(dst, time.Month(month).String()...)
		case 'b':
			dst = append(dst, time.Month(month).String()[:3]...)
		case 'd', 'e':
			number(day, widthOf(c))
		case 'D':
			number(day, 1)
			dst = append(dst, ordinalSuffix(day)...)
		case 'j':
			number(datetime.YearDay(date), 3)
		case 'W':
			dst = append(dst, time.Weekday(datetime.Weekday(date)).String()...)
		case 'a':
			dst = append(dst, time.Weekday(datetime.Weekday(date)).String()[:3]...)
		case 'w':
			number(datetime.Weekday(date), 1)
		case 'U', 'u', 'V', 'v':
			_, n := week(date, strings.IndexByte("UuVv", c))
			number(n, 2)
		case 'X', 'x':
			n, _ := week(date, carries|strings.IndexByte("Xx", c))
			number(n, 4)
		case 'H', 'k':
			number(int(hour), widthOf(c))
		case 'h', 'I', 'l':
			number(int(hour+11)%12+1, widthOf(c))
		case 'i':
			number(int(minute), 2)
		case 's', 'S':
			number(int(second), 2)
		case 'f':
			number(int(micros), 6)
		case 'p':
			dst = append(dst, "AP"[hour/12], 'M')
		case 'T', 'r':
			dst, _ = appendDate(dst, ts, compounds[c])
		default:
			dst = append(dst, c)
		}
	}
	return dst, nil
}

var compounds = map[byte]string{'T': "%H:%i:%s", 'r': "%h:%i:%s %p"}

func widthOf(field byte) int {
	if strings.IndexByte("cekl", field) >= 0 {
		return 1
	}
	return 2
}

func ordinalSuffix(day int) string {
	if day/10 == 1 || day%10 > 3 {
		return "th"
	}
	return [...]string{"th", "st", "nd", "rd"}[day%10]
}

// fields is a datetime as it is being read.
type fields struct{ year, month, day, hour, minute, second, micros int }

func (f fields) timestamp() (int64, error) {
	if f.year < 1 || f.month < 1 || f.month > 12 || f.day < 1 || f.day > datetime.DaysIn(f.year, f.month) || f.hour > 23 || f.minute > 59 || f.second > 59 {
		return 0, def.ErrNull
	}
	return datetime.Join(datetime.DateOf(f.year, f.month, f.day), int64(f.hour*datetime.Hour+f.minute*datetime.Minute+f.second*datetime.Second+f.micros))
}

func atoi(digits string) int {
	n, _ := strconv.Atoi(digits) // none is 0
	return n
}

func microsOf(fraction string) int { return atoi((fraction + "000000")[:6]) }

func yearOf(digits string) int {
	if len(digits) > 2 {
		return atoi(digits)
	}
	return 1970 + (atoi(digits)+30)%100
}

var (
	delimited = regexp.MustCompile(`^\s*(\d{1,4})[[:punct:]](\d\d?)[[:punct:]](\d\d?)(?:[ T]+(\d\d?)(?:[[:punct:]](\d\d?)(?:[[:punct:]](\d\d?)(?:\.(\d*))?)?)?)?(?:\D|$)`)
	compact   = regexp.MustCompile(`^\s*(\d{4}|\d\d)(\d\d)(\d\d)(?:(\d\d)(\d\d)(\d\d)(?:\.(\d*))?)?\s*$`)
	timeOfDay = regexp.MustCompile(`^\s*(\d+):(\d\d?)(?::(\d\d?)(?:\.(\d*))?)?\s*$|^\s*(\d\d?)(\d\d)(\d\d)(?:\.(\d*))?\s*$`)
)

func parseDatetime(text string) (int64, error) {
	p := delimited.FindStringSubmatch(text)
	if p == nil {
		if p = compact.FindStringSubmatch(text); p == nil {
			return 0, def.ErrNull
		}
	}
	return fields{yearOf(p[1]), atoi(p[2]), atoi(p[3]), atoi(p[4]), atoi(p[5]), atoi(p[6]), microsOf(p[7])}.timestamp()
}

func parseTime(text string) (int64, error) {
	ts, err := parseDatetime(text)
	if p := timeOfDay.FindStringSubmatch(text); p != nil {
		hour := atoi(p[1] + p[5])
		if hour > 23 {
			return 0, pgerr.Unsupported("a time of 24 hours or more, as %q is,", text)
		}
		ts, err = fields{2000, 1, 1, hour, atoi(p[2] + p[6]), atoi(p[3] + p[7]), microsOf(p[4] + p[8])}.timestamp()
	}
	_, clock := datetime.Split(ts)
	return clock, err
}

// scanDate gives NULL for a date with parts missing, which MySQL's default mode does too.
func scanDate(text, format string) (int64, error) {
	var f fields
	format = strings.NewReplacer("%%", "%%", "%T", compounds['T'], "%r", compounds['r']).Replace(format)
	take := func(most int, class func(byte) bool) (taken string) {
		n := 0
		for n < min(most, len(text)) && class(text[n]) {
			n++
		}
		taken, text = text[:n], text[n:]
		return taken
	}
	isDigit, isLetter := func(c byte) bool { return c-'0' <= 9 }, func(c byte) bool { return c|0x20-'a' < 26 }
	numbers := map[byte]*int{'m': &f.month, 'c': &f.month, 'd': &f.day, 'e': &f.day, 'D': &f.day, 'H': &f.hour, 'k': &f.hour, 'h': &f.hour, 'I': &f.hour, 'l': &f.hour, 'i': &f.minute, 's': &f.second, 'S': &f.second}
	for i := 0; i < len(format); i++ {
		if text = strings.TrimLeft(text, " \t"); text == "" {
			break
		} else if format[i] == ' ' {
			continue
		} else if format[i] != '%' || i+1 == len(format) {
			if take(1, func(c byte) bool { return c == format[i] }) == "" {
				return 0, def.ErrNull
			}
			continue
		}
		i++
		before := len(text)
		switch c := format[i]; {
		case numbers[c] != nil:
			if *numbers[c] = atoi(take(2, isDigit)); c == 'D' {
				take(2, isLetter)
			} else if strings.IndexByte("hIl", c) >= 0 {
				f.hour %= 12
			}
		case c == 'Y':
			f.year = yearOf(take(4, isDigit))
		case c == 'y':
			f.year = yearOf(take(2, isDigit))
		case c == 'f':
			f.micros = microsOf(take(6, isDigit))
		case c == 'M' || c == 'b':
			name := strings.ToLower(take(9, isLetter))
			for month := time.January; month <= time.December; month++ {
				if len(name) >= 3 && strings.HasPrefix(strings.ToLower(month.String()), name) {
					f.month = int(month)
				}
			}
		case c == 'W' || c == 'a':
			take(9, isLetter)
		case c == 'p':
			if strings.EqualFold(take(2, isLetter), "pm") {
				f.hour += 12
			}
		default:
			return 0, pgerr.Unsupported("%%%c in STR_TO_DATE", rune(c))
		}
		if len(text) == before {
			return 0, def.ErrNull
		}
	}
	return f.timestamp()
}
