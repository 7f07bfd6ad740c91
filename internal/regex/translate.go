package regex

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ursusd/ursusd/internal/pgerr"
)

const (
	maxRepeat  = 255
	maxNesting = 500
	maxPattern = 1 << 20 // in bytes, as written or as translated classes
)

func invalid(reason string) error {
	return pgerr.New(pgerr.InvalidRegularExpression, "invalid regular expression: %s", reason)
}

var (
	errParentheses = invalid("parentheses () not balanced")
	errQuantifier  = invalid("quantifier operand invalid")
	errEscape      = invalid(`invalid escape \ sequence`)
	errRepetition  = invalid("invalid repetition count(s)")
	errComplex     = invalid("regular expression is too complex")
)

// preference says whether an expression matches as much as it can, or as little.
type preference uint8

const (
	indifferent preference = iota
	longest
	shortest
)

// piece is a part of the translation. A quantifier's has a preference.
type piece struct {
	text    string
	prefers preference
}

// translator rewrites PostgreSQL's syntax in the one that both engines read.
type translator struct {
	Flags
	rest       string
	pieces     []piece
	size       int // of the classes among them
	groups     int
	lookaround int // how many are open
	// backtracks is set by what package regexp lacks, and looksBack by what depends on the text before a match.
	backtracks, looksBack bool
}

func (t *translator) emit(text string) { t.pieces = append(t.pieces, piece{text: text}) }

func (t *translator) accept(prefix string) (found bool) {
	t.rest, found = strings.CutPrefix(t.rest, prefix)
	return found
}

func (t *translator) next() rune {
	r, size := utf8.DecodeRuneInString(t.rest)
	t.rest = t.rest[size:]
	return r
}

// render spells the translation, if asked to with every quantifier lazy.
func (t *translator) render(allLazy bool) string {
	var text strings.Builder
	if t.ignoreCase {
		text.WriteString("(?i)")
	}
	for _, p := range t.pieces {
		if text.WriteString(p.text); p.prefers == shortest || allLazy && p.prefers == longest {
			text.WriteByte('?')
		}
	}
	return text.String()
}

func (t *translator) translate() (preference, error) {
	if len(t.rest) > maxPattern {
		return indifferent, errComplex
	}
	if err := t.options(); err != nil {
		return indifferent, err
	}
	if t.literal {
		for _, r := range t.rest {
			t.emit(quote(r))
		}
		return indifferent, nil
	}
	prefers, err := t.alternatives(0)
	if err == nil && t.rest != "" {
		err = errParentheses
	}
	return prefers, err
}

// options reads what may start a pattern: ***=, ***: or flags in (?...).
func (t *translator) options() error {
	if t.literal = t.literal || t.accept("***="); t.literal {
		return nil
	}
	t.accept("***:")
	if len(t.rest) < 3 || t.rest[:2] != "(?" || !unicode.IsLetter(rune(t.rest[2])) {
		return nil
	}
	letters, rest, closed := strings.Cut(t.rest[2:], ")")
	if t.rest = rest; !closed || strings.Trim(letters, "bceimnpqstwx") != "" {
		return invalid("invalid embedded option")
	}
	return t.Set(letters)
}

// skipIgnored passes comments, and white space in the expanded syntax.
func (t *translator) skipIgnored() {
	for {
		switch {
		case t.accept("(?#"):
			_, t.rest, _ = strings.Cut(t.rest, ")")
		case t.expanded && t.accept("#"):
			_, t.rest, _ = strings.Cut(t.rest, "\n")
		case t.expanded && t.rest != "" && strings.IndexByte(" \t\n\r\v\f", t.rest[0]) >= 0:
			t.next()
		default:
			return
		}
	}
}

// alternatives reads up to a closing parenthesis. Its preference is that of its first quantifier.
func (t *translator) alternatives(depth int) (prefers preference, err error) {
	if depth > maxNesting {
		return prefers, errComplex
	}
	for t.skipIgnored(); err == nil && t.rest != "" && t.rest[0] != ')'; t.skipIgnored() {
		if t.accept("|") {
			t.emit("|")
			prefers = longest
			continue
		}
		var own preference
		if own, err = t.quantified(depth); prefers == indifferent {
			prefers = own
		}
	}
	return prefers, err
}

func (t *translator) atQuantifier() bool {
	return t.rest != "" && strings.IndexByte("*+?", t.rest[0]) >= 0 || len(t.rest) > 1 && t.rest[0] == '{' && t.rest[1]-'0' <= 9
}

func (t *translator) quantified(depth int) (preference, error) {
	if t.atQuantifier() {
		return indifferent, errQuantifier
	}
	if isConstraint, err := t.constraint(depth); isConstraint {
		return indifferent, err
	}
	start := len(t.pieces)
	inner, err := t.atom(depth)
	if t.skipIgnored(); err != nil || !t.atQuantifier() {
		return inner, err
	}
	quantifier := piece{string(t.next()), longest}
	if quantifier.text == "{" {
		if quantifier.text, err = t.bounds(); err != nil {
			return inner, err
		}
	}
	if t.accept("?") {
		quantifier.prefers = shortest
	}
	if quantifier.text[0] == '{' && !strings.Contains(quantifier.text, ",") {
		t.emit(quantifier.text)
		return inner, nil
	}
	// {1,1} is how a pattern sets the preference of a whole group.
	for i := start; quantifier.text == "{1,1}" && i < len(t.pieces); i++ {
		if t.pieces[i].prefers != indifferent {
			t.pieces[i].prefers = quantifier.prefers
		}
	}
	t.pieces = append(t.pieces, quantifier)
	return quantifier.prefers, nil
}

func (t *translator) bounds() (string, error) {
	inside, rest, closed := strings.Cut(t.rest, "}")
	if t.rest = rest; !closed {
		return "", invalid("braces {} not balanced")
	}
	first, second, ranged := strings.Cut(inside, ",")
	lo, err := strconv.ParseUint(first, 10, 8)
	hi := uint64(maxRepeat)
	if err == nil && second != "" {
		hi, err = strconv.ParseUint(second, 10, 8)
	}
	switch {
	case err != nil || lo > hi:
		return "", errRepetition
	case !ranged:
		return fmt.Sprintf("{%d}", lo), nil
	case second == "":
		return fmt.Sprintf("{%d,}", lo), nil
	}
	return fmt.Sprintf("{%d,%d}", lo, hi), nil
}

const (
	wordBefore, noWordBefore = `(?<=[` + wordClass + `])`, `(?<![` + wordClass + `])`
	wordAfter, noWordAfter   = `(?=[` + wordClass + `])`, `(?![` + wordClass + `])`
	wordStart, wordEnd       = noWordBefore + wordAfter, wordBefore + noWordAfter
)

var wordConstraints = map[string]string{
	`\m`: wordStart, "[[:<:]]": wordStart, `\M`: wordEnd, "[[:>:]]": wordEnd,
	`\y`: `(?:` + wordStart + `|` + wordEnd + `)`,
	`\Y`: `(?:` + wordBefore + wordAfter + `|` + noWordBefore + noWordAfter + `)`,
}

// constraint reads what matches a place rather than characters.
func (t *translator) constraint(depth int) (found bool, err error) {
	switch {
	case t.lineAnchors && t.accept("^"):
		t.emit(`(?m:^)`)
		t.looksBack = true
	case t.lineAnchors && t.accept("$"):
		t.emit(`(?m:$)`)
	case t.accept("^"), t.accept(`\A`):
		t.emit(`\A`)
		t.looksBack = true
	case t.accept("$"), t.accept(`\Z`):
		t.emit(`\z`)
	default:
		return t.lookingConstraint(depth)
	}
	return true, nil
}

func (t *translator) lookingConstraint(depth int) (found bool, err error) {
	for written, translated := range wordConstraints {
		if t.accept(written) {
			t.emit(translated)
			t.backtracks = true
			return true, nil
		}
	}
	for _, opening := range []string{"(?=", "(?!", "(?<=", "(?<!"} {
		if t.accept(opening) {
			t.backtracks = true
			t.lookaround++
			_, err = t.group(opening, depth)
			t.lookaround--
			return true, err
		}
	}
	return false, nil
}

func (t *translator) group(opening string, depth int) (preference, error) {
	t.emit(opening)
	prefers, err := t.alternatives(depth + 1)
	if t.emit(")"); err == nil && !t.accept(")") {
		err = errParentheses
	}
	return prefers, err
}

func (t *translator) atom(depth int) (preference, error) {
	switch r := t.next(); {
	case r == '(' && (t.accept("?:") || t.lookaround > 0):
		return t.group("(?:", depth)
	case r == '(':
		t.groups++
		return t.group("(", depth)
	case r == '[':
		return indifferent, t.bracket()
	case r == '\\':
		return indifferent, t.escapedAtom()
	case r == '.' && t.lineDots:
		t.emit(`[^\n]`)
	case r == '.':
		t.emit(`(?s:.)`)
	default:
		t.emit(quote(r))
	}
	return indifferent, nil
}

func (t *translator) escapedAtom() error {
	digits := len(t.rest) - len(strings.TrimLeft(t.rest, "0123456789"))
	if n, _ := strconv.Atoi(t.rest[:digits]); n > 0 && t.rest[0] != '0' && (digits == 1 || n <= t.groups) {
		if n > t.groups || t.lookaround > 0 {
			return invalid("invalid backreference number")
		}
		t.emit(fmt.Sprintf(`(?:\%d)`, n))
		t.rest, t.backtracks = t.rest[digits:], true
		return nil
	}
	if class, ok := t.classEscape(); ok {
		t.emit("[" + class + "]")
		return t.count(class)
	}
	r, err := t.characterEscape()
	t.emit(quote(r))
	return err
}

func quote(r rune) string {
	if r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
		return string(r)
	}
	return fmt.Sprintf(`\x{%x}`, r)
}
