// Package regex runs PostgreSQL's regular expressions on other engines.
//
// A pattern is translated and given to package regexp, which takes linear time,
// behind an automaton that says quickly whether there is any match. Only back
// references, lookaround and word boundaries need a backtracking engine.
package regex

import (
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dlclark/regexp2"

	"github.com/ursusd/ursusd/internal/pgerr"
)

// backtrackingLimit ends a search that has become exponential.
const backtrackingLimit = 5 * time.Second

// Flags are the options of a pattern.
type Flags struct {
	Global bool // not for the pattern, but for its user: find every match

	ignoreCase, literal, expanded bool
	lineDots                      bool // . and [^x] do not match a newline
	lineAnchors                   bool // ^ and $ match at one
}

// Set applies option letters.
func (f *Flags) Set(letters string) error {
	for _, letter := range letters {
		switch letter {
		case 'g':
			f.Global = true
		case 'c', 'i':
			f.ignoreCase = letter == 'i'
		case 't', 'x':
			f.expanded = letter == 'x'
		case 'q':
			f.literal = true
		case 'm', 'n', 'p', 's', 'w':
			f.lineDots, f.lineAnchors = strings.ContainsRune("mnp", letter), strings.ContainsRune("mnw", letter)
		case 'b', 'e':
			return pgerr.Unsupported(`regular expression option "%c"`, letter)
		default:
			return pgerr.New(pgerr.InvalidParameterValue, `invalid regular expression option: "%c"`, letter)
		}
	}
	return nil
}

// Regex is a compiled pattern. It serves one thread.
type Regex struct {
	Groups int

	automaton *automaton
	// locator is set if where a match lies is all there is to know of it.
	locator  *automaton
	splitter *splitter
	linear   *regexp.Regexp
	// resumed is linear after one more character, which shows an anchor what precedes the search.
	resumed *regexp.Regexp
	// exact divides a shortest match among groups by their own preferences.
	exact        *regexp.Regexp
	backtracking *regexp2.Regexp

	text    string // the last text that was searched by backtracking,
	runes   []rune // its characters
	offsets []int  // and where each starts
}

// Compile prepares a pattern.
func Compile(pattern string, flags Flags) (*Regex, error) {
	t := translator{Flags: flags, rest: pattern}
	prefers, err := t.translate()
	if err != nil {
		return nil, err
	}
	re, source := &Regex{Groups: t.groups}, t.render(prefers == shortest)
	if t.backtracks {
		if re.backtracking, err = regexp2.Compile(t.render(false), regexp2.None); err != nil {
			return nil, errComplex
		}
		re.backtracking.MatchTimeout = backtrackingLimit
		return re, nil
	}
	// POSIX wants the longest match, which package regexp finds only by ignoring lazy quantifiers.
	isLongest := prefers != shortest && !t.hasLazy()
	compile := func(source string) *regexp.Regexp {
		compiled, failure := regexp.Compile(source)
		if failure != nil {
			err = errComplex
		} else if isLongest {
			compiled.Longest()
		}
		return compiled
	}
	if re.linear = compile(source); t.looksBack {
		re.resumed = compile(`(?s:.)(?:` + source + `)`)
	}
	if written := t.render(false); written != source && t.groups > 0 {
		re.exact = compile(`\A(?:` + written + `)\z`)
	}
	if err == nil && !t.lineAnchors {
		re.automaton = newAutomaton(source, false)
		re.splitter = newSplitter(re.automaton.program)
		if isLongest && !t.looksBack && t.groups == 0 {
			re.locator = newAutomaton(source, true)
		}
	}
	return re, err
}

func (t *translator) hasLazy() bool {
	for _, p := range t.pieces {
		if p.prefers == shortest {
			return true
		}
	}
	return false
}

// Matches reports whether the pattern matches anywhere in s.
func (re *Regex) Matches(s string) (bool, error) {
	if re.automaton != nil {
		return re.automaton.matches(s), nil
	}
	match, err := re.Find(s, 0)
	return match != nil, err
}

// Match has the start and end offsets of a match, then of each group; -1 for a group that took no part.
type Match []int

// Group returns the text of group n, of which 0 is the whole match.
func (m Match) Group(s string, n int) (text string, matched bool) {
	if 2*n >= len(m) || m[2*n] < 0 {
		return "", false
	}
	return s[m[2*n]:m[2*n+1]], true
}

func (m Match) shifted(by int) Match {
	for i := range m {
		if m[i] >= 0 {
			m[i] += by
		}
	}
	return m
}

// Find returns the first match that starts at or after an offset, or nil.
func (re *Regex) Find(s string, from int) (Match, error) {
	if re.locator != nil {
		if match, known := re.locator.locate(s[from:]); known {
			return match.shifted(from), nil
		}
	}
	var match Match
	if from == 0 && re.splitter != nil {
		match = re.splitter.split(s, re.Groups)
	}
	switch {
	case match != nil:
	case re.backtracking != nil:
		return re.backtrack(s, from)
	case from > 0 && re.resumed != nil:
		_, size := utf8.DecodeLastRuneInString(s[:from])
		if match = Match(re.resumed.FindStringSubmatchIndex(s[from-size:])).shifted(from - size); match != nil {
			_, size = utf8.DecodeRuneInString(s[match[0]:])
			match[0] += size
		}
	case re.automaton == nil || re.automaton.matches(s[from:]):
		match = Match(re.linear.FindStringSubmatchIndex(s[from:])).shifted(from)
	}
	if match != nil && re.exact != nil {
		if divided := Match(re.exact.FindStringSubmatchIndex(s[match[0]:match[1]])); divided != nil {
			return divided.shifted(match[0]), nil
		}
	}
	return match, nil
}

// Each calls visit for successive matches from an offset on, until it returns false.
func (re *Regex) Each(s string, from int, visit func(Match) bool) error {
	for from <= len(s) {
		match, err := re.Find(s, from)
		if match == nil || !visit(match) {
			return err
		}
		if from = match[1]; match[0] == match[1] {
			_, size := utf8.DecodeRuneInString(s[from:])
			from += max(size, 1)
		}
	}
	return nil
}
