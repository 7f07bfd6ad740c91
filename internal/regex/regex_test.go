package regex

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// check holds the automata and the splitter to package regexp, and every match to the bounds of its text.
func check(t *testing.T, pattern, text string) {
	re, err := Compile(pattern, Flags{})
	if err != nil {
		return
	}
	if re.automaton != nil && re.automaton.matches(text) != re.linear.MatchString(text) {
		t.Fatalf("%q on %q: the automaton says %v", pattern, text, re.automaton.matches(text))
	}
	if re.splitter != nil {
		if got, want := re.splitter.split(text, re.Groups), re.linear.FindStringSubmatchIndex(text); got != nil && !slices.Equal(got, want) {
			t.Fatalf("%q on %q: the splitter gives %v, want %v", pattern, text, got, want)
		}
	}
	if re.locator != nil {
		if got, known := re.locator.locate(text); known && !slices.Equal(got, re.linear.FindStringIndex(text)) {
			t.Fatalf("%q on %q: the locator gives %v, want %v", pattern, text, got, re.linear.FindStringIndex(text))
		}
	}
	end := 0
	_ = re.Each(text, 0, func(match Match) bool { // running out of time is allowed
		if match[0] < end || match[1] < match[0] || match[1] > len(text) {
			t.Fatalf("%q on %q: match %v after %d", pattern, text, match, end)
		}
		end = match[1]
		return true
	})
}

func TestRandomPatterns(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	join := func(pieces []string) (s string) {
		for range random.IntN(8) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	syntax := strings.Fields(`a b é . ^ $ * + ? *? | ( ) (a|b) (?:ab) [^a] \d \s {2} (?i) \y`)
	for range 30_000 {
		check(t, join(syntax), join([]string{"a", "b", "A", "é", "1", "\n"}))
	}
	parts := strings.Fields(`a é (a*) (.*) (.*?) ([^a]+) (a|ab)+ (?:(a)|b)* (b?) (a*)* .+ (é|) [ab]{1,2} | $`)
	for range 20_000 {
		check(t, "^"+join(parts), join([]string{"a", "b", "é"}))
	}
}

func FuzzCompile(f *testing.F) {
	f.Add(`(?xi)^(a|[[:digit:]\w-]){1,2}?(?=b)\1 # c`, "a1b")
	f.Add(`***=a.b`, "a.b")
	f.Fuzz(func(t *testing.T, pattern, text string) {
		if utf8.ValidString(pattern) && utf8.ValidString(text) {
			check(t, pattern, text)
		}
	})
}
