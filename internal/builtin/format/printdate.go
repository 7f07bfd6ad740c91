package format

import (
	"strings"

	"github.com/ursusd/ursusd/internal/builtin/def"
	"github.com/ursusd/ursusd/internal/datetime"
	"github.com/ursusd/ursusd/internal/fn"
	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/internal/types"
)

const docToChar = "Formats a number, a timestamp or an interval by a template."

func init() {
	def.Scalar("to_char(T, text) text stable for timestamp timestamptz interval", docToChar, def.Bind(printDates))
}

// dateKeywords has each keyword before those that it starts with.
var dateKeywords = strings.Fields(`A.D. A.M. AD AM B.C. BC CC DAY Day DDD DD DY Dy D FF1 FF2 FF3 FF4 FF5 FF6 FX HH24 HH12 HH
	IDDD ID IW IYYY IYY IY I J MI MM MONTH Month MON Mon MS OF P.M. PM Q RM SSSSS SSSS SS TZH TZM TZ US WW W Y,YYY YYYY YYY YY Y`)

func parseDateTemplate(template string) ([]part, error) {
	return parseTemplate(template, func(s string) (p part, length int) {
		prefix, _ := matchKeyword(s, []string{"FM", "TM"})
		keyword, found := matchKeyword(s[len(prefix):], dateKeywords)
		if length = len(prefix) + len(keyword); !found {
			return part{keyword: prefix}, length // a prefix to nothing prints nothing
		}
		p = part{keyword: strings.ToUpper(keyword), text: s[len(prefix):length]}
		p.fill = prefix == "FM" || prefix == "TM" && (p.keyword == "MONTH" || p.keyword == "DAY")
		suffix, _ := matchKeyword(s[length:], []string{"TH", "SP"})
		if suffix == "TH" {
			p.ordinal = s[length : length+len(suffix)]
		}
		return p, length + len(suffix)
	})
}

// datePrinter appends one part of a template.
type datePrinter func(dst []byte, m *moment) []byte

func isFraction(keyword string) bool {
	return keyword == "MS" || keyword == "US" || strings.HasPrefix(keyword, "FF")
}

func (f numberField) printer(p part) datePrinter {
	if p.fill && !isFraction(p.keyword) {
		f.width = 0
	}
	// For these a minus sign takes the place of a digit.
	signCounts := isFraction(p.keyword) || strings.HasPrefix(p.keyword, "DD") || p.keyword == "WW"
	return func(dst []byte, m *moment) []byte {
		n, width, start := f.of(m), f.width, len(dst)
		if n < 0 {
			if dst, n = append(dst, '-'), -n; signCounts {
				width--
			}
		}
		if dst = datetime.AppendPadded(dst, n, width); p.ordinal != "" {
			return appendOrdinal(dst, dst[start:], p.ordinal)
		}
		return dst
	}
}

var romanMonths = strings.Fields("I II III IV V VI VII VIII IX X XI XII")

// wordsOf returns the words that a keyword chooses from, and the width that they are padded to.
func wordsOf(keyword string) (words []string, width int, choose func(*moment) int64) {
	month := func(m *moment) int64 { return m.month - 1 }
	weekday := func(m *moment) int64 { return int64(datetime.Weekday(m.date)) }
	abbreviated := func(names []string) (short []string) {
		for _, name := range names {
			short = append(short, name[:3])
		}
		return short
	}
	afternoon := func(m *moment) int64 { return max(m.hour()%24/12, 0) }
	beforeChrist := func(m *moment) int64 { return min(max(1-m.year, 0), 1) }
	switch keyword {
	case "MONTH":
		return datetime.MonthNames, len("September"), month
	case "MON":
		return abbreviated(datetime.MonthNames), 0, month
	case "DAY":
		return datetime.DayNames, len("Wednesday"), weekday
	case "DY":
		return abbreviated(datetime.DayNames), 0, weekday
	case "RM":
		return romanMonths, len("VIII"), (*moment).romanMonth
	case "AM", "PM":
		return []string{"AM", "PM"}, 0, afternoon
	case "A.M.", "P.M.":
		return []string{"A.M.", "P.M."}, 0, afternoon
	case "AD", "BC":
		return []string{"AD", "BC"}, 0, beforeChrist
	case "A.D.", "B.C.":
		return []string{"A.D.", "B.C."}, 0, beforeChrist
	}
	return nil, 0, nil
}

func (p part) datePrinter() datePrinter {
	if field, ok := numberFields[p.keyword]; ok {
		return field.printer(p)
	}
	if names, width, choose := wordsOf(p.keyword); names != nil {
		words := make([][]byte, len(names))
		for i, name := range names {
			if p.fill {
				width = 0
			}
			words[i] = appendJustified(nil, inCaseOf(p.text, name), -width)
		}
		return func(dst []byte, m *moment) []byte { return append(dst, words[choose(m)]...) }
	}
	switch p.keyword {
	case "":
		return func(dst []byte, _ *moment) []byte { return append(dst, p.text...) }
	case "TZ":
		return func(dst []byte, m *moment) []byte { return append(dst, inCaseOf(p.text, m.zoneName)...) }
	case "TZH", "OF":
		return p.printOffset
	case "Y,YYY":
		rest := numberFields["YYY"].printer(part{ordinal: p.ordinal})
		return func(dst []byte, m *moment) []byte {
			return rest(append(datetime.AppendPadded(dst, m.eraYear(m.year)/1000, 0), ','), m)
		}
	}
	return func(dst []byte, _ *moment) []byte { return dst }
}

func (p part) printOffset(dst []byte, m *moment) []byte {
	start := len(dst)
	switch dst = datetime.AppendOffset(dst, m.offset/60*60); {
	case p.keyword == "TZH":
		return dst[:start+len("+00")]
	case p.fill && dst[start+1] == '0':
		return append(dst[:start+1], dst[start+2:]...)
	}
	return dst
}

const calendarOnly = " TZ TZH TZM OF AD BC A.D. B.C. MONTH MON DAY DY D ID "

// compileDateTemplate returns a printer for each part.
func compileDateTemplate(template string, isInterval bool) (printers []datePrinter, err error) {
	parts, err := parseDateTemplate(template)
	for _, p := range parts {
		printer := p.datePrinter()
		if isInterval && strings.Contains(calendarOnly, " "+p.keyword+" ") {
			return nil, pgerr.New(pgerr.InvalidDatetimeFormat, "invalid format specification for an interval value").
				WithHint("Intervals are not tied to specific calendar dates.")
		}
		if isInterval && (p.keyword == "Q" || p.keyword == "RM") {
			printer = printer.ifMonths(p.keyword == "RM")
		}
		printers = append(printers, printer)
	}
	return printers, err
}

// ifMonths prints nothing for an interval with no months, or with no years either.
func (printer datePrinter) ifMonths(orYears bool) datePrinter {
	return func(dst []byte, m *moment) []byte {
		if m.month == 0 && (m.year == 0 || !orYears) {
			return dst
		}
		return printer(dst, m)
	}
}

func printDates(site fn.Site) def.Body {
	m := &moment{isInterval: site.Args[0].Is(types.Interval)}
	compile := def.Memo(func(template string) ([]datePrinter, error) { return compileDateTemplate(template, m.isInterval) })
	var zone *datetime.Zone
	if site.Args[0].Is(types.Timestamptz) {
		zone = datetime.NewZone(site.Env.Zone)
	}
	return def.Build(func(dst []byte, r *def.Row) ([]byte, error) {
		if r.Str(1) == "" || !m.read(r, zone) {
			return dst, def.ErrNull
		}
		printers, err := compile(r.Str(1))
		for _, printer := range printers {
			dst = printer(dst, m)
		}
		return dst, err
	})
}
