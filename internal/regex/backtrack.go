package regex

import (
	"slices"
	"strings"

	"github.com/ursusd/ursusd/internal/pgerr"
)

// backtrack is Find on the backtracking engine, which counts characters rather than bytes.
func (re *Regex) backtrack(s string, from int) (Match, error) {
	if s != re.text || re.offsets == nil {
		re.text, re.runes, re.offsets = strings.Clone(s), re.runes[:0], re.offsets[:0]
		for offset, r := range s {
			re.runes, re.offsets = append(re.runes, r), append(re.offsets, offset)
		}
		re.offsets = append(re.offsets, len(s))
	}
	start, _ := slices.BinarySearch(re.offsets, from)
	found, err := re.backtracking.FindRunesMatchStartingAt(re.runes, start)
	if err != nil {
		return nil, pgerr.New(pgerr.InvalidRegularExpression, "regular expression failed: regular expression is too complex")
	}
	if found == nil {
		return nil, nil
	}
	var match Match
	for _, group := range found.Groups() {
		if len(group.Captures) == 0 {
			match = append(match, -1, -1)
		} else {
			match = append(match, re.offsets[group.Index], re.offsets[group.Index+group.Length])
		}
	}
	return match, nil
}
