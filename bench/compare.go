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
	reordered, ties := false, 0
	for i, row := range got {
		find := func(same valueTest) int {
			return slices.IndexFunc(unmatched, func(other []*string) bool { return sameRow(row, other, want.Tolerances, same) })
		}
		at := find(sameValue)
		if at < 0 && ties < len(got)/rowsPerTie {
			at, ties = find(sameOrRoundedApart), ties+1
		}
		if at < 0 {
			return "", fmt.Errorf("row %d is %s, want %s", i+1, show(row), show(unmatched[0]))
		}
		reordered = reordered || at > 0
		copy(unmatched[1:], unmatched[:at])
		unmatched = unmatched[1:]
	}
	if ties > 0 {
		verdict += fmt.Sprintf(", %d rounded the other way", ties)
	}
	if reordered {
		verdict += ", in another order"
	}
	return verdict, nil
}

type valueTest func(got, want *string, tolerance float64) bool

// rowsPerTie keeps sameOrRoundedApart from excusing a fault in rounding.
const rowsPerTie = 50

// sameOrRoundedApart allows a peer's float to be off by one in our last decimal: it rounds 23/40 to 0.57.
func sameOrRoundedApart(got, want *string, tolerance float64) bool {
	if same := sameValue(got, want, tolerance); same || got == nil || want == nil || tolerance == 0 {
		return same
	}
	_, decimals, pointed := strings.Cut(*got, ".")
	x, errX := strconv.ParseFloat(*got, 64)
	y, errY := strconv.ParseFloat(*want, 64)
	return pointed && errX == nil && errY == nil && math.Abs(math.Abs(x-y)*math.Pow10(len(decimals))-1) < 1e-6
}

func sameRow(got, want []*string, tolerances []float64, same valueTest) bool {
	if len(got) != len(want) {
		return false
	}
	for i := range got {
		if !same(got[i], want[i], tolerances[i]) {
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
