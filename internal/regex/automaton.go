package regex

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// maxStates bounds an automaton's memory, at about a kilobyte each. Past it, it starts afresh.
const maxStates = 2048

// automaton is a deterministic one, built as the text needs its states. It tells
// whether there is a match or, if anchored, where one is, at one table lookup for each ASCII character.
type automaton struct {
	program  *syntax.Prog
	states   map[string]*state
	start    *state
	visited  []bool
	anchored bool
}

// state is the set of instructions that wait for the next character, or for the end.
type state struct {
	ascii   [utf8.RuneSelf]*state
	other   map[rune]*state
	waiting []uint32
	// matched says that a match ends here, and accepts that one does if the text does.
	matched, accepts bool
}

// newAutomaton takes a pattern that package regexp has compiled, with no anchors but those of the whole text.
func newAutomaton(source string, anchored bool) *automaton {
	parsed, _ := syntax.Parse(source, syntax.Perl)
	program, _ := syntax.Compile(parsed.Simplify())
	a := &automaton{program: program, visited: make([]bool, len(program.Inst)), anchored: anchored}
	a.reset()
	return a
}

func (a *automaton) reset() {
	a.states = map[string]*state{}
	a.start = a.newState([]uint32{uint32(a.program.Start)}, syntax.EmptyBeginText)
}

func (a *automaton) matches(text string) bool {
	s := a.start
	for _, r := range text {
		if s.matched || len(s.waiting) == 0 {
			break
		}
		s = a.next(s, r)
	}
	return s.accepts
}

// locate returns the longest of the first matches of a pattern that does not look back, or nil.
// It tries each start in turn, and gives up before that can become quadratic.
func (a *automaton) locate(text string) (_ Match, known bool) {
	steps := 4*len(text) + 64
	for start := range text {
		s, end := a.start, -1
		for at, r := range text[start:] {
			if s.matched {
				end = start + at
			}
			if s, steps = a.next(s, r), steps-1; len(s.waiting) == 0 {
				break
			}
		}
		if s.accepts { // a dead state does not, so the text has ended
			end = len(text)
		}
		if end >= 0 {
			return Match{start, end}, true
		} else if steps < 0 {
			return nil, false
		}
	}
	return nil, !a.start.accepts
}

func (a *automaton) next(from *state, r rune) *state {
	if r < utf8.RuneSelf && from.ascii[r] != nil {
		return from.ascii[r]
	}
	return a.step(from, r)
}

func (a *automaton) step(from *state, r rune) *state {
	if to := from.other[r]; to != nil {
		return to
	}
	if len(a.states) > maxStates {
		a.reset()
	}
	var reached []uint32
	if !a.anchored {
		reached = append(reached, uint32(a.program.Start))
	}
	for _, pc := range from.waiting {
		if inst := &a.program.Inst[pc]; inst.Op != syntax.InstEmptyWidth && inst.MatchRune(r) {
			reached = append(reached, inst.Out)
		}
	}
	to := a.newState(reached, 0)
	var key []byte
	for _, pc := range to.waiting {
		key = binary.AppendUvarint(key, uint64(pc))
	}
	if known := a.states[string(key)]; known != nil {
		to = known
	}
	switch a.states[string(key)] = to; {
	case r < utf8.RuneSelf:
		from.ascii[r] = to
	case len(from.other) < utf8.RuneSelf:
		from.other[r] = to
	}
	return to
}

func (a *automaton) newState(reached []uint32, holds syntax.EmptyOp) *state {
	isMatch := func(pc uint32) bool { return a.program.Inst[pc].Op == syntax.InstMatch }
	s := &state{waiting: a.closure(reached, holds), other: map[rune]*state{}}
	s.matched = slices.ContainsFunc(s.waiting, isMatch)
	s.accepts = slices.ContainsFunc(a.closure(s.waiting, holds|syntax.EmptyEndText), isMatch)
	return s
}

// closure follows every instruction that reads no character, given the anchors that hold.
func (a *automaton) closure(from []uint32, holds syntax.EmptyOp) (waiting []uint32) {
	clear(a.visited)
	for pending := slices.Clone(from); len(pending) > 0; {
		pc := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; a.visited[pc] {
			continue
		}
		a.visited[pc] = true
		inst := &a.program.Inst[pc]
		missing := syntax.EmptyOp(inst.Arg) &^ holds
		switch {
		case inst.Op == syntax.InstAlt || inst.Op == syntax.InstAltMatch:
			pending = append(pending, inst.Out, inst.Arg)
		case inst.Op == syntax.InstCapture || inst.Op == syntax.InstNop || inst.Op == syntax.InstEmptyWidth && missing == 0:
			pending = append(pending, inst.Out)
		case inst.Op != syntax.InstFail && (inst.Op != syntax.InstEmptyWidth || missing == syntax.EmptyEndText):
			waiting = append(waiting, pc)
		}
	}
	slices.Sort(waiting)
	return waiting
}
