package decimal

import (
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestWideDivisionAndRootsMatchBigIntegers(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	random := func() Int128 { return Mul64(r.Int64()>>r.IntN(63)+1, r.Int64()>>r.IntN(63)+1) }
	for range 20_000 {
		x, y, digits := random(), random(), r.IntN(MaxPow128/2)
		scaled := new(big.Int).Mul(x.Big(), bigPow10(2*digits))
		want := new(big.Int).Quo(scaled, y.Big())
		if got, fits := x.Neg().divShifted(y, 2*digits, false); fits != (want.BitLen() < 128) || fits && got.Neg().Big().Cmp(want) != 0 {
			t.Fatalf("%v / %v gave %v, want %v", scaled, y.Big(), got.Big(), want)
		}
		for _, near := range []int64{-1, 0, 1} {
			root := int64(x.Lo>>(1+digits*3)) | 2
			square, _ := Mul64(root, root).Add(Widen(near))
			if got := FromInt128(square, 0).sqrtAt(0).Big(); got.Cmp(new(big.Int).Sqrt(square.Big())) != 0 {
				t.Fatalf("the root of %v gave %v", square.Big(), got)
			}
		}
		if got := FromInt128(x, 0).sqrtAt(digits).Big(); got.Cmp(want.Sqrt(scaled)) != 0 {
			t.Fatalf("the root of %v gave %v, want %v", scaled, got, want)
		}
	}
}
