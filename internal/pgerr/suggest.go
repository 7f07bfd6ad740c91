package pgerr

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the candidate that name most probably misspells, if any is
// close enough to be worth suggesting.
func Nearest(name string, candidates []string) (string, bool) {
	name = strings.ToLower(name)
	best, bestDistance := "", min(len(name)/2, 3)+1
	for _, candidate := range candidates {
		if d := levenshtein.ComputeDistance(name, strings.ToLower(candidate)); d < bestDistance {
			best, bestDistance = candidate, d
		}
	}
	return best, best != ""
}
