package format

import (
	"strings"
	"unicode/utf8"

	"github.com/ursusd/ursusd/internal/builtin/def"
	"github.com/ursusd/ursusd/internal/decimal"
	"github.com/ursusd/ursusd/internal/fn"
	"github.com/ursusd/ursusd/internal/pgerr"
)

func init() {
	def.Scalar("to_number(text, text) numeric stable", "Reads a number by a template.", def.Bind(func(fn.Site) def.Body {
		compile := def.Memo(parsePicture)
		var digits []byte
		return def.Try2(func(input, template string) (none decimal.Decimal, err error) {
			p, err := compile(template)
			switch {
			case err != nil:
				return none, err
			case template == "":
				return none, def.ErrNull
			case p.scientific:
				return none, pgerr.New(pgerr.FeatureNotSupported, `"EEEE" not supported for input`)
			case p.roman:
				return none, pgerr.New(pgerr.FeatureNotSupported, `"RN" not supported for input`)
			}
			s := numberScanner{picture: p, rest: input, text: append(digits[:0], ' '), scale: -1}
			s.scan()
			digits = s.text
			return s.result()
		})
	}))
}

// numberScanner picks a number's digits out of an input.
type numberScanner struct {
	*picture
	rest  string
	text  []byte // the sign, or a space until there is one; then digits and a point
	scale int    // -1 before the point
}

func (s *numberScanner) scan() {
	for i := 0; i < len(s.parts) && s.rest != ""; i++ {
		switch keyword := s.parts[i].keyword; keyword {
		case "":
			s.skip(1, "")
		case "9", "0", ".", "D":
			s.position(keyword == "9" || keyword == "0")
		case ",", "G":
			if !s.fill {
				s.rest = strings.TrimPrefix(s.rest, ",")
			}
		case "MI", "PL", "SG":
			if !s.takeSign(map[string]string{"MI": "-", "PL": "+", "SG": "+-"}[keyword]) {
				s.skip(1, numberCharacters)
			}
		case "L":
			s.skip(1, numberCharacters)
		case "TH":
			s.skip(len("th"), numberCharacters)
		}
	}
}

const numberCharacters = "0123456789.,+-"

// skip passes up to n characters, but none of those in keep.
func (s *numberScanner) skip(n int, keep string) {
	for ; n > 0 && s.rest != "" && strings.IndexByte(keep, s.rest[0]) < 0; n-- {
		_, size := utf8.DecodeRuneInString(s.rest)
		s.rest = s.rest[size:]
	}
}

func (s *numberScanner) takeSign(signs string) bool {
	if s.rest == "" || strings.IndexByte(signs, s.rest[0]) < 0 {
		return false
	}
	if s.text[0], s.rest = s.rest[0], s.rest[1:]; s.text[0] == '<' {
		s.text[0] = '-'
	}
	return true
}

func (s *numberScanner) position(isDigitPosition bool) {
	s.rest = strings.TrimPrefix(s.rest, " ")
	if isDigitPosition && string(s.text) == " " && !s.takeSign("+-") && s.brackets {
		s.takeSign("<")
	}
	if s.rest == "" {
		return
	}
	switch c := s.rest[0]; {
	case isDigit(c) && s.scale == s.fraction:
	case isDigit(c) || c == '.' && s.hasPoint && s.scale < 0:
		if s.text, s.rest = append(s.text, c), s.rest[1:]; c == '.' || s.scale >= 0 {
			s.scale++
		}
		if s.signAt >= 0 && s.text[0] == ' ' {
			s.takeSign("+-")
		}
		return
	case (s.plus || s.minus) && s.text[0] == ' ' && len(s.text) > 1 && s.takeSign("+-"):
		return
	}
	s.skip(1, "")
}

func (s *numberScanner) result() (decimal.Decimal, error) {
	d, err := decimal.Parse(strings.TrimSuffix(string(s.text), "."))
	if scale := max(s.scale, 0); err == nil {
		d, err = d.Fit(s.whole+s.shift+scale, scale)
	}
	if err != nil || !s.hasShift {
		return d, err
	}
	var calc decimal.Calculator
	return calc.Mul(d, calc.Do(decimal.Decimal.Pow, decimal.New(10, 0), decimal.New(int64(-s.shift), 0))), calc.Err
}
