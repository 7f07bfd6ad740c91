package regex

import (
	"regexp/syntax"
	"unicode/utf8"
)

// splitter is a shortcut for a pattern that takes a whole text apart, as `^(\w+)://([^/]+)/.*$` does. It tries
// each choice in order of preference, and takes a repeated class in one step. The first way that reaches
// the text's end is also the one that package regexp finds, since no match is longer.
type splitter struct {
	program *syntax.Prog
	// takes has, for each instruction that reads a character, the ASCII ones that it accepts.
	takes   []*[utf8.RuneSelf]bool
	choices []choice
}

// choice is where to go on after a failure: at pc, from each offset in [least, at], the last first.
// With a negative pc it restores that entry of the match instead.
type choice struct{ pc, least, at int }

// splitterSteps bounds the work on a text, which keeps searches linear.
const splitterSteps = 200

// newSplitter returns nil unless the program is anchored at the start, and short.
func newSplitter(program *syntax.Prog) *splitter {
	if start := program.StartCond(); start&syntax.EmptyBeginText == 0 || len(program.Inst) > splitterSteps {
		return nil
	}
	s := &splitter{program: program, takes: make([]*[utf8.RuneSelf]bool, len(program.Inst))}
	for pc := range program.Inst {
		if inst := &program.Inst[pc]; inst.Op >= syntax.InstRune {
			s.takes[pc] = new([utf8.RuneSelf]bool)
			for r := range rune(utf8.RuneSelf) {
				s.takes[pc][r] = inst.MatchRune(r)
			}
		}
	}
	return s
}

// advance returns the offset after the characters from at on that an instruction accepts: all of them, or else one.
func (s *splitter) advance(pc uint32, text string, at int, all bool) int {
	for takes, more := s.takes[pc], true; more && at < len(text); more = all {
		if c := text[at]; c < utf8.RuneSelf {
			if !takes[c] {
				break
			}
			at++
		} else if r, size := utf8.DecodeRuneInString(text[at:]); s.program.Inst[pc].MatchRune(r) {
			at += size
		} else {
			break
		}
	}
	return at
}

// split returns nil if it cannot tell quickly that all of text matches.
func (s *splitter) split(text string, groups int) Match {
	match := make(Match, 2*groups+2)
	for i := range match {
		match[i] = -1
	}
	s.choices = s.choices[:0]
	pc, at := uint32(s.program.Start), 0
	for range splitterSteps {
		inst, failed := &s.program.Inst[pc], false
		next := inst.Out
		switch inst.Op {
		case syntax.InstMatch:
			if match[0], match[1] = 0, at; at < len(text) {
				return nil
			}
			return match
		case syntax.InstAlt, syntax.InstAltMatch:
			least := at
			if s.takes[next] != nil && s.program.Inst[next].Out == pc {
				at = s.advance(next, text, at, true) // the repeat can go no further, so it fails into its choice
			}
			s.choices, failed = append(s.choices, choice{int(inst.Arg), least, at}), at > least
		case syntax.InstCapture:
			s.choices, match[inst.Arg] = append(s.choices, choice{pc: -int(inst.Arg), at: match[inst.Arg]}), at
		case syntax.InstEmptyWidth:
			needs := syntax.EmptyOp(inst.Arg)
			failed = needs == syntax.EmptyBeginText && at > 0 || needs == syntax.EmptyEndText && at < len(text)
		case syntax.InstFail:
			failed = true
		case syntax.InstNop:
		default:
			before := at
			at = s.advance(pc, text, at, false)
			failed = at == before
		}
		if pc = next; failed {
			if pc, at, failed = s.retreat(text, match); failed {
				return nil
			}
		}
	}
	return nil
}

func (s *splitter) retreat(text string, match Match) (pc uint32, at int, exhausted bool) {
	for len(s.choices) > 0 {
		last := len(s.choices) - 1
		c := s.choices[last]
		if c.pc < 0 {
			match[-c.pc], s.choices = c.at, s.choices[:last]
			continue
		} else if c.at == c.least {
			s.choices = s.choices[:last]
		} else {
			_, size := utf8.DecodeLastRuneInString(text[:c.at])
			s.choices[last].at -= size
		}
		return uint32(c.pc), c.at, false
	}
	return 0, 0, true
}
