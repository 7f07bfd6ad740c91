package simd

import (
	"bytes"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/klauspost/compress/snappy"
	"github.com/parquet-go/bitpack"
	"golang.org/x/sys/cpu"
)

func TestDefaultIsTheBestLevel(t *testing.T) {
	want := Portable
	if cpu.X86.HasAVX2 {
		want = AVX2
	}
	if cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VL {
		want = AVX512
	}
	if got := Active(); got != want {
		t.Fatalf("level %d is in use, and the processor has %d", got, want)
	}
}

func random[T Integer](r *rand.Rand, n int) []T {
	shift := r.IntN(64)
	s := make([]T, n)
	for i := range s {
		s[i] = T(int64(r.Uint64()) >> shift)
	}
	return s
}

func converted[D, S Integer](src []S) []D {
	dst := make([]D, len(src))
	Convert(dst, src)
	return dst
}

// runAll calls every function on inputs drawn from seed.
func runAll[T Integer](seed uint64) map[string]any {
	r := rand.New(rand.NewPCG(seed, 1))
	n := 1 + r.IntN(2500)
	a, b := random[T](r, n), random[T](r, n)
	results := map[string]any{
		"Convert": []any{converted[int8](a), converted[int16](a), converted[int32](a), converted[int64](a)},
		"Sum":     Sum(a),
	}
	lo, hi := MinMax(a)
	results["MinMax"] = [2]int64{lo, hi}

	set := NewSet(lo/2, lo/2+r.Int64N(1<<r.IntN(14)))
	for range set.Span / 2 {
		set.Add(set.Min + r.Int64N(int64(set.Span)))
	}
	for name, test := range map[string]func([]uint64){
		"Between": func(m []uint64) { Between(m, a, min(a[0], b[0])/2, max(a[0], b[0])/2) },
		"Greater": func(m []uint64) { Greater(m, a, b) },
		"Equal":   func(m []uint64) { Equal(m, a, b) },
		"Sparse": func(m []uint64) {
			for r := rand.New(rand.NewPCG(seed, 3)); r.IntN(2*len(m)+1) > 0; {
				row := r.IntN(n)
				m[row/Block] |= 1 << (row % Block)
			}
		},
		"Member": func(m []uint64) { Member(m, a, set) },
	} {
		mask, kept := make([]uint64, words(n)), make([]T, n+Block)
		test(mask)
		Compress(kept, b, mask)
		thinned := slices.Clone(mask)
		Deposit(thinned, Cast[uint64](random[int64](rand.New(rand.NewPCG(seed, 2)), len(mask))))
		spread := slices.Clone(b)
		if packed := n - ones(mask); packed > 0 {
			Expand(spread, packed, mask)
		}
		results[name] = []any{spread, mask, kept[:ones(mask)], Positions(nil, mask, 7), thinned}
	}
	for name, op := range map[string]func(_, _, _ []T){"Add": Add[T], "Sub": Sub[T], "Mul": Mul[T]} {
		dst := make([]T, n)
		op(dst, a, b)
		results[name] = dst
	}

	packed, mixed := Cast[uint64](random[int64](r, n)), make([]uint64, n)
	Pack(packed, a, lo, r.Uint64())
	Mix(mixed, packed)
	results["Pack"], results["Mix"] = packed, mixed

	table := Cast[uint32](random[int32](r, 1+r.IntN(20)))
	index, groups, found := make([]T, n), make([]uint32, n), make([]uint32, n)
	for i := range index {
		groups[i] = uint32(r.IntN(len(table)))
		index[i] = T(groups[i])
	}
	totals, counts := make([]int64, len(table)), make([]int64, len(table))
	Lookup(found, table, index)
	SumGroups(totals, a, groups)
	CountGroups(counts, groups)
	shifted := make([]uint32, n)
	Offset(shifted, found, int(lo))
	x, y := make([]float64, n), make([]float64, n)
	for i := range x {
		x[i], y[i] = float64(a[i])/7, float64(b[i])/3
	}
	for name, op := range map[string]func(_, _, _ []float64){"AddFloats": AddFloats, "SubFloats": SubFloats, "MulFloats": MulFloats} {
		dst := make([]float64, n)
		op(dst, x, y)
		results[name] = dst
	}
	results["Offset"] = shifted
	results["Lookup"], results["SumGroups"], results["CountGroups"] = found, totals, counts
	return results
}

func TestAssemblyMatchesItsGoTwin(t *testing.T) {
	defer Use(AVX512)
	for _, level := range []Level{AVX2, AVX512} {
		if Use(level) != level {
			t.Logf("this processor lacks level %d", level)
			continue
		}
		for width, run := range []func(uint64) map[string]any{runAll[int8], runAll[int16], runAll[int32], runAll[int64]} {
			for seed := range uint64(200) {
				Use(Portable)
				want := run(seed)
				Use(level)
				for name, got := range run(seed) {
					if !reflect.DeepEqual(got, want[name]) {
						t.Fatalf("%s differs at level %d on %d-byte lanes, seed %d", name, level, 1<<width, seed)
					}
				}
			}
		}
	}
}

func FuzzIndex(f *testing.F) {
	r := rand.New(rand.NewPCG(1, 2))
	letters := func(n int) []byte {
		s := make([]byte, n)
		for i := range s {
			s[i] = "abc"[r.IntN(3)]
		}
		return s
	}
	for range 300 {
		f.Add(letters(r.IntN(200)), letters(r.IntN(7)))
	}
	f.Fuzz(func(t *testing.T, text, needle []byte) {
		if got, want := Index(text, needle), bytes.Index(text, needle); got != want {
			t.Fatalf("Index(%q, %q) = %d, want %d", text, needle, got, want)
		}
	})
}

func TestUnpackMatchesBitpack(t *testing.T) {
	src := Cast[byte](random[int64](rand.New(rand.NewPCG(3, 4)), 200))
	for i := range src {
		src[i] ^= byte(i * 37)
	}
	for width := 1; width <= 32; width++ {
		got, want := make([]int32, 200), make([]int32, 200)
		done := Unpack(got, src, width)
		bitpack.Unpack(want, src, uint(width))
		if !slices.Equal(got[:done], want[:done]) || done == 0 && width <= maxUnpackWidth && active.Load().unpack != nil {
			t.Errorf("width %d: got %v, want %v", width, got[:done], want)
		}
	}
}

func FuzzUnsnappy(f *testing.F) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 200 {
		var text []byte
		for range r.IntN(300) {
			text = append(text, Cast[byte](random[int32](r, r.IntN(1<<r.IntN(6))))...)
			for n, back := r.IntN(90), 1+r.IntN(1<<r.IntN(12)); n > 0 && back <= len(text); n-- {
				text = append(text, text[len(text)-back])
			}
		}
		block := snappy.Encode(nil, text)
		f.Add(bytes.Clone(block))
		block[r.IntN(len(block))]++
		f.Add(block)
	}
	f.Fuzz(func(t *testing.T, block []byte) {
		size, err := snappy.DecodedLen(block)
		if err != nil || size > 1<<20 {
			return
		}
		want, wantErr := snappy.DecodeStrict(nil, block)
		got := make([]byte, size+Block)
		err = Unsnappy(got[:size], block)
		if (err == nil) != (wantErr == nil) || err == nil && !bytes.Equal(got[:size], want) || !bytes.Equal(got[size:], make([]byte, Block)) {
			t.Fatalf("got error %v, want %v, or other bytes", err, wantErr)
		}
	})
}
