package datetime

import "strconv"

// IntervalPrinter returns the function that prints intervals in an IntervalStyle.
func IntervalPrinter(style string) func(dst []byte, v Interval) []byte {
	finite := appendPostgresInterval
	switch style {
	case "postgres_verbose":
		finite = appendVerboseInterval
	case "sql_standard":
		finite = appendStandardInterval
	case "iso_8601":
		finite = appendISOInterval
	}
	return func(dst []byte, v Interval) []byte {
		if inf := v.Inf(); inf != 0 {
			return appendInfinity(dst, inf < 0)
		}
		return finite(dst, v)
	}
}

// parts returns v's years, months, days, hours and minutes.
func (v Interval) parts() [5]int64 {
	return [5]int64{int64(v.Months / 12), int64(v.Months % 12), int64(v.Days), v.Micros / Hour, v.Micros / Minute % 60}
}

var partNames = [5]string{" year", " mon", " day", " hour", " min"}

func appendPart(dst []byte, n int64, name string) []byte {
	dst = append(strconv.AppendInt(dst, n, 10), name...)
	if n != 1 {
		dst = append(dst, 's')
	}
	return dst
}

func magnitude(n int64) uint64 {
	if n < 0 {
		return -uint64(n)
	}
	return uint64(n)
}

// appendSign prints a minus, or a plus if asked to.
func appendSign(dst []byte, n int64, plus bool) []byte {
	switch {
	case n < 0:
		return append(dst, '-')
	case plus:
		return append(dst, '+')
	}
	return dst
}

func appendSeconds(dst []byte, micros int64) []byte {
	dst = strconv.AppendUint(appendSign(dst, micros, false), magnitude(micros)/Second, 10)
	return appendFraction(dst, int(magnitude(micros)%Second))
}

// 1 year -2 mons +3 days 04:05:06
func appendPostgresInterval(dst []byte, v Interval) []byte {
	start, afterNegative, parts := len(dst), false, v.parts()
	for i, n := range parts[:3] {
		if n == 0 {
			continue
		}
		if n > 0 && afterNegative {
			dst = append(dst, '+')
		}
		dst, afterNegative = append(appendPart(dst, n, partNames[i]), ' '), n < 0
	}
	if v.Micros == 0 && len(dst) > start {
		return dst[:len(dst)-1]
	}
	return appendClock(appendSign(dst, v.Micros, afterNegative), magnitude(v.Micros), 2)
}

// @ 1 year 2 mons -3 days 4 hours 5 mins 6 secs ago
func appendVerboseInterval(dst []byte, v Interval) []byte {
	if v == (Interval{}) {
		return append(dst, "@ 0"...)
	}
	var sign int64
	relative := func(n int64) int64 {
		if sign == 0 {
			sign = n>>63 | 1
		}
		return n * sign
	}
	dst = append(dst, '@')
	for i, n := range v.parts() {
		if n != 0 {
			dst = appendPart(append(dst, ' '), relative(n), partNames[i])
		}
	}
	if micros := v.Micros % Minute; micros != 0 {
		dst = append(appendSeconds(append(dst, ' '), relative(micros)), " sec"...)
		if magnitude(micros) != Second {
			dst = append(dst, 's')
		}
	}
	if sign < 0 {
		dst = append(dst, " ago"...)
	}
	return dst
}

// 1-2, or 3 4:05:06, or +1-2 -3 +4:05:06 for what the standard cannot say.
func appendStandardInterval(dst []byte, v Interval) []byte {
	months, days := int64(v.Months), int64(v.Days)
	yearMonth := func(dst []byte) []byte {
		dst = append(strconv.AppendUint(dst, magnitude(months)/12, 10), '-')
		return strconv.AppendUint(dst, magnitude(months)%12, 10)
	}
	switch {
	case v == Interval{}:
		return append(dst, '0')
	case days == 0 && v.Micros == 0:
		return yearMonth(appendSign(dst, months, false))
	case months != 0 || min(days, v.Micros) < 0 && max(days, v.Micros) > 0:
		dst = append(yearMonth(appendSign(dst, months, true)), ' ')
		dst = append(strconv.AppendUint(appendSign(dst, days, true), magnitude(days), 10), ' ')
		dst = appendSign(dst, v.Micros, true)
	case days != 0:
		dst = append(strconv.AppendInt(dst, days, 10), ' ')
	default:
		dst = appendSign(dst, v.Micros, false)
	}
	return appendClock(dst, magnitude(v.Micros), 1)
}

// P1Y2M3DT4H5M6S
func appendISOInterval(dst []byte, v Interval) []byte {
	if v == (Interval{}) {
		return append(dst, "PT0S"...)
	}
	dst = append(dst, 'P')
	for i, n := range v.parts() {
		if i == 3 && v.Micros != 0 {
			dst = append(dst, 'T')
		}
		if n != 0 {
			dst = append(strconv.AppendInt(dst, n, 10), "YMDHM"[i])
		}
	}
	if micros := v.Micros % Minute; micros != 0 {
		dst = append(appendSeconds(dst, micros), 'S')
	}
	return dst
}
