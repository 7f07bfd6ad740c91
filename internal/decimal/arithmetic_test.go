package decimal

import (
	"math/big"
	"math/rand/v2"
	"testing"
)

// randomDecimal draws sizes on both sides of 64 and 128 bits.
func randomDecimal(random *rand.Rand) Decimal {
	x := new(big.Int)
	for range 3 {
		x.Lsh(x, 64).Add(x, new(big.Int).SetUint64(random.Uint64()))
	}
	if x.Rsh(x, random.UintN(193)); random.IntN(2) == 0 {
		x.Neg(x)
	}
	return FromBig(x, random.IntN(30))
}

func (d Decimal) rat() *big.Rat { return new(big.Rat).SetFrac(d.Big(), bigPow10(d.Scale())) }

func TestArithmeticAgreesWithFractions(t *testing.T) {
	operations := map[string]struct {
		ours  func(d, e Decimal) (Decimal, error)
		exact func(z, x, y *big.Rat) *big.Rat
	}{
		"+": {Decimal.Add, (*big.Rat).Add}, "-": {Decimal.Sub, (*big.Rat).Sub},
		"*": {Decimal.Mul, (*big.Rat).Mul}, "/": {Decimal.Div, (*big.Rat).Quo},
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		d, e := randomDecimal(random), randomDecimal(random)
		for symbol, op := range operations {
			if e.IsZero() {
				continue
			}
			got, err := op.ours(d, e)
			want, _ := new(big.Rat).SetString(op.exact(new(big.Rat), d.rat(), e.rat()).FloatString(got.Scale()))
			if err != nil || got.rat().Cmp(want) != 0 {
				t.Fatalf("%v %s %v = %v, %v; want %v", d, symbol, e, got, err, want.FloatString(got.Scale()))
			}
		}
		if nearest, _ := d.rat().Float64(); d.Float64() != nearest {
			t.Fatalf("%v as a float is %v, want %v", d, d.Float64(), nearest)
		}
		if parsed, err := Parse(d.String()); d.String() != d.rat().FloatString(d.Scale()) || err != nil || parsed.Cmp(d) != 0 {
			t.Fatalf("%v printed as %v, which reads as %v, %v", d.rat(), d, parsed, err)
		}
	}
}

func TestDivManyAgreesWithDiv(t *testing.T) {
	random, done := rand.New(rand.NewPCG(2, 2)), 0
	draw := func() int64 { return int64(random.Uint64()) >> random.IntN(64) }
	for range 20000 {
		x, y, xScale, yScale := []int64{draw(), draw()}, []int64{draw(), draw()}, random.IntN(8), random.IntN(8)
		out, shown := make([]Int128, 2), make([]uint8, 2)
		scale, ok := DivMany(out, shown, x, y, xScale, yScale)
		for i := 0; ok && i < len(out); i++ {
			want, err := New(x[i], xScale).Div(New(y[i], yScale))
			if done++; err != nil || int(shown[i]) != want.Scale() || FromInt128(out[i], scale).Cmp(want) != 0 {
				t.Fatalf("%v / %v = %v showing %d digits, want %v", New(x[i], xScale), New(y[i], yScale), FromInt128(out[i], scale), shown[i], want)
			}
		}
	}
	if done < 20000 {
		t.Errorf("only %d quotients were computed", done)
	}
}

func TestShiftManyAgreesWithBigIntegers(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	for range 20000 {
		x, digits := Int128{Lo: random.Uint64(), Hi: int64(random.Uint64()) >> random.IntN(64)}, 1+random.IntN(20)
		got, want := []Int128{x}, new(big.Int).Mul(FromInt128(x, 0).Big(), bigPow10(digits))
		if fits := ShiftMany(got, digits); fits != (want.BitLen() < 128) || fits && FromInt128(got[0], 0).Big().Cmp(want) != 0 {
			t.Fatalf("%v shifted by %d = %v (fits: %v), want %v", x, digits, got, fits, want)
		}
	}
}

func TestTwoFloatsAgreeWithBigFloats(t *testing.T) {
	const scale = 23
	random, precision, trusted := rand.New(rand.NewPCG(3, 3)), precisionFor(trustedDigits), 0
	for range 2000 {
		d := New(1+random.Int64()>>(1+random.IntN(62)), random.IntN(MaxPow64))
		ln := d.bigLn(precision)
		for name, pair := range map[string]struct {
			fast twoFloat
			want *big.Float
		}{
			"ln":       {d.twoFloat().ln(), new(big.Float).Copy(ln)},
			"4th root": {d.twoFloat().ln().mul(twoFloat{hi: 0.25}).exp(), bigExp(new(big.Float).SetMantExp(ln, -2))},
		} {
			if got, ok := pair.fast.round(scale); ok {
				if trusted++; got.Cmp(roundFloat(new(big.Float).Copy(pair.want), scale)) != 0 {
					t.Fatalf("%s of %v = %v, want %.25f", name, d, got, pair.want)
				}
			}
		}
	}
	if trusted < 2000 {
		t.Errorf("only %d results were trusted", trusted)
	}
}
