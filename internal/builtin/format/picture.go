package format

import (
	"strings"

	"github.com/ursusd/ursusd/internal/pgerr"
)

var numberKeywords = strings.Fields(", . 0 9 B C D EEEE FM G L MI PL PR RN SG SP S TH V")

// picture is a template for numbers.
type picture struct {
	parts []part
	// The digit positions: before the point, after it, and after V.
	whole, fraction, shift int
	// Positions from firstZero on show leading zeros, and those before zeroEnd trailing ones.
	firstZero, zeroEnd int
	// signAt is how many positions precede S, or -1 if there is none.
	signAt int

	hasZero, hasPoint, hasShift, fill, minus, plus, brackets, roman, scientific bool
}

func parsePicture(template string) (p *picture, err error) {
	p = &picture{signAt: -1}
	p.parts, err = parseTemplate(template, func(s string) (part, int) {
		keyword, _ := matchKeyword(s, numberKeywords)
		return part{keyword: keyword, text: s[:len(keyword)]}, len(keyword)
	})
	for _, written := range p.parts {
		if problem := p.conflict(written.keyword); problem != "" {
			return nil, pgerr.New(pgerr.SyntaxError, "%s", problem)
		}
		p.note(written.keyword)
	}
	return p, err
}

// conflict says why a keyword cannot follow those before it.
func (p *picture) conflict(keyword string) string {
	anchored, other := p.signAt >= 0, p.plus || p.minus
	isPoint := keyword == "." || keyword == "D"
	switch {
	case keyword == "":
	case p.scientific && keyword != "EEEE":
		return `"EEEE" must be the last pattern used`
	case p.scientific:
		return `cannot use "EEEE" twice`
	case p.brackets && (keyword == "9" || keyword == "0"):
		return `"` + keyword + `" must be ahead of "PR"`
	case isPoint && p.hasPoint:
		return "multiple decimal points"
	case isPoint && p.hasShift, keyword == "V" && p.hasPoint:
		return `cannot use "V" and decimal point together`
	case keyword == "S" && anchored:
		return `cannot use "S" twice`
	case keyword == "S" && (other || p.brackets):
		return `cannot use "S" and "PL"/"MI"/"SG"/"PR" together`
	case anchored && (keyword == "MI" || keyword == "PL" || keyword == "SG"):
		return `cannot use "S" and "` + keyword + `" together`
	case keyword == "PR" && (anchored || other):
		return `cannot use "PR" and "S"/"PL"/"MI"/"SG" together`
	case keyword == "EEEE" && (anchored || other || p.fill || p.brackets || p.roman || p.hasShift):
		return `"EEEE" is incompatible with other formats`
	}
	return ""
}

func (p *picture) note(keyword string) {
	switch keyword {
	case "9", "0":
		if keyword == "0" && !p.hasZero && !p.hasPoint {
			p.hasZero, p.firstZero = true, p.whole
		}
		switch {
		case p.hasShift && keyword == "9":
			p.shift++
		case p.hasPoint:
			p.fraction++
		default:
			p.whole++
		}
		if keyword == "0" {
			p.zeroEnd = p.whole + p.fraction
		}
	case ".", "D":
		p.hasPoint = true
	case "S":
		p.signAt = p.whole
	case "MI", "PL", "SG":
		p.minus, p.plus = p.minus || keyword != "PL", p.plus || keyword != "MI"
	case "FM":
		p.fill = true
	case "PR":
		p.brackets = true
	case "RN":
		p.roman = true
	case "V":
		p.hasShift = true
	case "EEEE":
		p.scientific = true
	}
}

// leadingSign reports whether S puts the sign before the digits.
func (p *picture) leadingSign() bool { return p.signAt >= 0 && p.signAt < p.whole }
