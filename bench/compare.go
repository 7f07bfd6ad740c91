package main

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// compare checks our rows against a peer's and says how closely they agree.
// Rows may come in another order, since the benchmarks' ORDER BYs leave ties.
func compare(got [][]*string, want measurement) (verdict string, err error) {
	if len(got) != len(want.Rows) {
		return "", fmt.Errorf("%d rows, want %d", len(got), len(want.Rows))
	}
	verdict = "exact"
	if tolerance := slices.Max(append(want.Tolerances, 0)); tolerance > 0 {
		verdict = fmt.Sprintf("floats within %.0e", tolerance)
	}
	unmatched := slices.Clone(want.Rows)
	reordered := false
	for i, row := range got {
		at := slices.IndexFunc(unmatched, func(other []*string) bool { return sameRow(row, other, want.Tolerances) })
		if at < 0 {
			return "", fmt.Errorf("row %d is %s, want %s", i+1, show(row), show(unmatched[0]))
		}
		reordered = reordered || at > 0
		copy(unmatched[1:], unmatched[:at])
		unmatched = unmatched[1:]
	}
	if reordered {
		verdict += ", in another order"
	}
	return verdict, nil
}

func sameRow(got, want []*string, tolerances []float64) bool {
	if len(got) != len(want) {
		return false
	}
	for i := range got {
		if !sameValue(got[i], want[i], tolerances[i]) {
			return false
		}
	}
	return true
}

func sameValue(got, want *string, tolerance float64) bool {
	switch {
	case got == nil || want == nil:
		return got == want
	case *got == *want:
		return true
	case tolerance > 0:
		x, errX := strconv.ParseFloat(*got, 64)
		y, errY := strconv.ParseFloat(*want, 64)
		return errX == nil && errY == nil && math.Abs(x-y) <= tolerance*max(math.Abs(x), math.Abs(y))
	case !strings.Contains(*got+*want, "."):
		return false
	}
	// Engines differ in how many zeros end a decimal.
	x, okX := new(big.Rat).SetString(*got)
	y, okY := new(big.Rat).SetString(*want)
	return okX && okY && x.Cmp(y) == 0
}

func show(row []*string) string {
	cells := make([]string, len(row))
	for i, cell := range row {
		if cells[i] = "NULL"; cell != nil {
			cells[i] = *cell
		}
	}
	return strings.Join(cells, "|")
}
