package regex

import (
	"cmp"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// The classes, as they are written between brackets.
const (
	alphaClass = `\p{L}\p{Nl}`
	wordClass  = alphaClass + `\p{Nd}_`
	spaceClass = `\t-\r \x{1680}\x{2000}-\x{2006}\x{2008}-\x{200a}\x{2028}\x{2029}\x{205f}\x{3000}`
	graphClass = `\p{L}\p{M}\p{N}\p{P}\p{S}`
)

var namedClasses = map[string]string{
	"alnum": alphaClass + `\p{Nd}`, "alpha": alphaClass, "ascii": `\x00-\x7f`, "blank": ` \t`, "cntrl": `\x00-\x1f\x7f-\x{9f}`,
	"digit": `0-9`, "graph": graphClass, "lower": `\p{Ll}`, "print": graphClass + `\p{Zs}`, "punct": `\p{P}\p{S}`,
	"space": spaceClass, "upper": `\p{Lu}`, "word": wordClass, "xdigit": `0-9A-Fa-f`,
}

// A negated class may stand among others in brackets, so it is spelled as the ranges that it leaves.
var (
	nonSpaceClass = sync.OnceValue(func() string {
		return complement(func(r rune) bool { return unicode.IsSpace(r) && !strings.ContainsRune("\u0085\u00a0\u2007\u202f", r) })
	})
	nonWordClass = sync.OnceValue(func() string {
		return complement(func(r rune) bool { return r == '_' || unicode.In(r, unicode.L, unicode.Nl, unicode.Nd) })
	})
)

func complement(has func(rune) bool) string {
	var class strings.Builder
	for r := rune(0); r <= unicode.MaxRune; r++ {
		start := r
		for r <= unicode.MaxRune && !has(r) {
			r++
		}
		if r > start {
			class.WriteString(quote(start) + "-" + quote(r-1))
		}
	}
	return class.String()
}

// count adds up the classes, since a few letters can stand for a long one.
func (t *translator) count(class string) error {
	if t.size += len(class); t.size > maxPattern {
		return errComplex
	}
	return nil
}

// classEscape reads the letter of \d, \s, \w or their opposites.
func (t *translator) classEscape() (class string, found bool) {
	switch {
	case t.accept("d"):
		return `0-9`, true
	case t.accept("s"):
		return spaceClass, true
	case t.accept("w"):
		return wordClass, true
	case t.accept("D"):
		return `\x00-/:-\x{10ffff}`, true
	case t.accept("S"):
		return nonSpaceClass(), true
	case t.accept("W"):
		return nonWordClass(), true
	}
	return "", false
}

// characterEscape reads what follows a backslash and stands for one character.
func (t *translator) characterEscape() (rune, error) {
	if t.rest == "" {
		return 0, errEscape
	}
	if t.rest[0]-'0' <= 7 {
		return t.code(8, 1, 3)
	}
	r := t.next()
	if i := strings.IndexRune("abBefnrtv", r); i >= 0 {
		return rune("\a\b\\\x1b\f\n\r\t\v"[i]), nil
	}
	switch {
	case r == 'c' && t.rest != "":
		return t.next() & 0x1f, nil
	case r == 'u':
		return t.code(16, 4, 4)
	case r == 'U':
		return t.code(16, 8, 8)
	case r == 'x':
		return t.code(16, 1, maxRepeat)
	case r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)):
		return 0, errEscape
	}
	return r, nil
}

func (t *translator) code(base, fewest, most int) (rune, error) {
	digits := "01234567"
	if base == 16 {
		digits = "0123456789abcdefABCDEF"
	}
	n := min(len(t.rest)-len(strings.TrimLeft(t.rest, digits)), most)
	code, err := strconv.ParseUint(t.rest[:n], base, 31)
	if t.rest = t.rest[n:]; err != nil || n < fewest || code > unicode.MaxRune {
		return 0, errEscape
	}
	return rune(code), nil
}

var (
	errBrackets = invalid("brackets [] not balanced")
	errRange    = invalid("invalid character range")
)

func (t *translator) bracket() error {
	if t.emit("["); t.accept("^") {
		if t.emit("^"); t.lineDots {
			t.emit(`\n`)
		}
	}
	for first := true; first || !t.accept("]"); first = false {
		lo, set, err := t.bracketItem()
		hi := lo
		if err == nil && !strings.HasPrefix(t.rest, "-]") && t.accept("-") {
			var upper string
			if hi, upper, err = t.bracketItem(); err == nil && (set != "" || upper != "" || lo > hi) {
				err = errRange
			}
		}
		if err = cmp.Or(err, t.count(set)); err != nil {
			return err
		}
		if set == "" {
			set = quote(lo) + "-" + quote(hi)
		}
		t.emit(set)
	}
	t.emit("]")
	return nil
}

// bracketItem reads one character, or a set of them.
func (t *translator) bracketItem() (r rune, set string, err error) {
	for _, mark := range []string{":", ".", "="} {
		if !t.accept("[" + mark) {
			continue
		}
		name, rest, closed := strings.Cut(t.rest, mark+"]")
		switch t.rest = rest; {
		case !closed:
			return 0, "", errBrackets
		case mark == ":" && namedClasses[name] == "":
			return 0, "", invalid("invalid character class")
		case t.ignoreCase && (name == "upper" || name == "lower"):
			return 0, alphaClass, nil
		case mark == ":":
			return 0, namedClasses[name], nil
		case utf8.RuneCountInString(name) != 1:
			return 0, "", invalid("invalid collating element")
		}
		return []rune(name)[0], "", nil
	}
	switch {
	case t.rest == "":
		return 0, "", errBrackets
	case !t.accept(`\`):
		return t.next(), "", nil
	}
	if class, ok := t.classEscape(); ok {
		return 0, class, nil
	}
	r, err = t.characterEscape()
	return r, "", err
}
