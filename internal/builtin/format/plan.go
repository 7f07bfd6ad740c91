package format

import (
	"strings"

	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/internal/types"
)

// slot is something that an input can give.
type slot uint8

const (
	ignored slot = iota
	year
	century
	era
	month
	day
	yearDay
	week
	monthWeek
	weekday // from 1 on Sunday
	julian
	hour
	meridiem
	minute
	second
	daySecond
	milli
	micro
	zoneHour
	zoneMinute
	slots
)

var slotsByKeyword = func() map[string]slot {
	byKeyword := map[string]slot{}
	for s, keywords := range [slots]string{
		year: "Y,YYY YYYY YYY YY Y IYYY IYY IY I", century: "CC", era: "AD BC A.D. B.C.", month: "MM MONTH MON RM", day: "DD",
		yearDay: "DDD IDDD", week: "WW IW", monthWeek: "W", weekday: "D ID DAY DY", julian: "J", hour: "HH HH12 HH24",
		meridiem: "AM PM A.M. P.M.", minute: "MI", second: "SS", daySecond: "SSSS SSSSS", milli: "MS",
		micro: "US FF1 FF2 FF3 FF4 FF5 FF6", zoneHour: "TZH", zoneMinute: "TZM",
	} {
		for keyword := range strings.FieldsSeq(keywords) {
			byKeyword[keyword] = slot(s)
		}
	}
	return byKeyword
}()

// step is a part of a template, prepared for reading.
type step struct {
	part
	slot  slot
	words []string
	// width is how many digits a number has. It may have any, if greedy: no other number follows at once.
	width  int
	greedy bool
}

// plan is a template, prepared for reading.
type plan struct {
	steps     []step
	iso       bool
	yearWidth int
	digits    int // of a second, that FF asks for
}

func badInput(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidDatetimeFormat, format, args...)
}

func compilePlan(template string) (*plan, error) {
	p, gregorian := &plan{digits: types.MaxSecondDigits}, false
	parts, err := parseDateTemplate(template)
	for _, written := range parts {
		s := step{part: written, slot: slotsByKeyword[written.keyword], width: numberFields[written.keyword].width, greedy: true}
		if s.words, _, _ = wordsOf(s.keyword); s.slot == zoneHour {
			s.width = 2
		}
		if n := len(p.steps); n > 0 && (s.width > 0 && s.slot != zoneHour || s.keyword == "" && isDigit(s.text[0])) {
			last := &p.steps[n-1]
			last.greedy = last.fill || last.ordinal != "" || last.width == 0
		}
		switch {
		case strings.HasPrefix(s.keyword, "I"):
			p.iso = true
		case s.slot >= year && s.slot <= weekday && s.slot != century && s.slot != era && s.words == nil, s.slot == month:
			gregorian = true
		case strings.HasPrefix(s.keyword, "FF"):
			p.digits = s.width
		}
		if s.slot == year {
			p.yearWidth = len(s.keyword)
		}
		p.steps = append(p.steps, s)
	}
	if p.iso && gregorian {
		return nil, badInput("invalid combination of date conventions").
			WithHint("Do not mix Gregorian and ISO week date conventions in a formatting template.")
	}
	return p, err
}
