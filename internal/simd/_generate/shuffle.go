package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// AVX2 cannot move lanes by a mask. It looks a few bits of the mask up in a table of package simd, and shuffles by the result.
type shuffler struct {
	width int
	table reg.Register
	// A lane's number, times spread and plus steps, lists its two halves.
	spread, steps reg.VecVirtual
}

func newShuffler(width int, table string) shuffler {
	s := shuffler{width: width, table: build.GP64()}
	build.LEAQ(operand.NewDataAddr(operand.Symbol{Name: "·" + table}, 0), s.table)
	switch width {
	case 2:
		s.spread, s.steps = avx2.constant(2, 0x0202), avx2.constant(2, 0x0100)
	case 8:
		s.steps = avx2.constant(8, 1<<32)
	}
	return s
}

// lanes is how many are moved at a time.
func (s shuffler) lanes() int { return min(8, 32/s.width) }

// sized returns the part of v that holds those lanes.
func (s shuffler) sized(v reg.VecVirtual) reg.Register {
	if s.width < 4 {
		return v.AsX()
	}
	return v
}

func (s shuffler) move(from, to operand.Op) {
	if s.width == 1 {
		build.VMOVQ(from, to)
	} else {
		build.VMOVDQU(from, to)
	}
}

// bits loads the bits for the lanes that begin at row, of the word at mask.
func (s shuffler) bits(mask operand.Mem, row int) reg.GPVirtual {
	bits := build.GP64()
	build.MOVBLZX(mask.Offset(row/8), bits.As32())
	if s.lanes() == 4 && row%8 == 0 {
		build.ANDL(operand.U8(15), bits.As32())
	} else if s.lanes() == 4 {
		build.SHRL(operand.U8(4), bits.As32())
	}
	return bits
}

// sources returns the table's entry, with its bytes sign-extended to lanes.
func (s shuffler) sources(bits reg.Register) reg.Register {
	v := s.sized(build.YMM())
	load := func(ops ...operand.Op) { s.move(ops[0], ops[1]) }
	pick(s.width, load, build.VPMOVSXBW, build.VPMOVSXBD, build.VPMOVSXBQ)(operand.Mem{Base: s.table, Index: bits, Scale: 8}, v)
	return v
}

// shuffle loads lanes in the order of sources.
func (s shuffler) shuffle(from operand.Mem, sources reg.Register) reg.Register {
	v, order := s.sized(build.YMM()), s.sized(build.YMM())
	switch s.width {
	case 1:
		s.move(from, v)
		build.VPSHUFB(sources, v, v)
	case 2:
		s.move(from, v)
		build.VPMULLW(s.spread.AsX(), sources, order)
		build.VPADDW(s.steps.AsX(), order, order)
		build.VPSHUFB(order, v, v)
	case 4:
		build.VPERMD(from, sources, v)
	default:
		build.VPSHUFD(operand.U8(0b10100000), sources, order)
		build.VPADDD(order, order, order)
		build.VPADDD(s.steps, order, order)
		build.VPERMD(from, order, v)
	}
	return v
}

func advance(pointer, lanes reg.Register, width int) {
	build.LEAQ(operand.Mem{Base: pointer, Index: lanes, Scale: uint8(width)}, pointer)
}

// compressAVX2 is the twin of compress.
func compressAVX2(name string, w int, counting bool) {
	p, s := avx2.begin(name), newShuffler(w, "onesOf")
	var first, step reg.VecVirtual
	if counting {
		first, step = build.YMM(), avx2.constant(4, 8)
		build.VPBROADCASTD(at(p.a, 0), first)
	}
	p.loop(0, 64*w, 8, func() {
		for row := 0; row < 64; row += s.lanes() {
			bits := s.bits(at(p.b, 0), row)
			v := s.sources(bits)
			if counting {
				build.VPADDD(first, v, v)
				build.VPADDD(step, first, first)
			} else {
				v = s.shuffle(at(p.a, row*w), v)
			}
			s.move(v, at(p.dst, 0))
			build.POPCNTQ(bits, bits)
			advance(p.dst, bits, w)
		}
	})
	end()
}

// expandAVX2 is the twin of expand.
func expandAVX2(name string, w int) {
	p, s := avx2.begin(name), newShuffler(w, "ranksOfZeros")
	filler, size := s.sized(avx2.broadcast(w, p.x)), build.GP64()
	advance(p.a, p.y, w)
	build.IMUL3Q(operand.U32(64*w), p.blocks, size)
	build.ADDQ(size, p.dst)
	p.loop(0, 0, 0, func() {
		build.SUBQ(operand.U32(64*w), p.dst)
		for row := 64 - s.lanes(); row >= 0; row -= s.lanes() {
			gaps := s.bits(operand.Mem{Base: p.b, Index: p.blocks, Scale: 8, Disp: -8}, row)
			sources := s.sources(gaps)
			build.POPCNTQ(gaps, gaps)
			build.LEAQ(operand.Mem{Base: p.a, Index: gaps, Scale: uint8(w), Disp: -s.lanes() * w}, p.a)
			v := s.shuffle(at(p.a, 0), sources)
			build.VPBLENDVB(sources, filler, v, v)
			s.move(v, at(p.dst, row*w))
		}
	})
	end()
}

// fewPositions: dst = x plus the position of each bit of b. It takes a few bits of a word at a time, set or not, so that few branches depend on their number.
func (s isa) fewPositions(name string) {
	const together = 4
	p := s.begin(name)
	word, next, position := build.GP64(), build.GP64(), build.GP64()
	p.loop(0, 0, 8, func() {
		build.MOVQ(at(p.b, 0), word)
		build.POPCNTQ(word, next)
		build.LEAQ(operand.Mem{Base: p.dst, Index: next, Scale: 4}, next)
		build.Label("more")
		for i := range together {
			build.TZCNTQ(word, position)
			build.ADDL(p.x.(reg.GPVirtual).As32(), position.As32())
			build.MOVL(position.As32(), at(p.dst, 4*i))
			build.BLSRQ(word, word)
		}
		build.LEAQ(at(p.dst, 4*together), p.dst)
		build.JNZ(operand.LabelRef("more"))
		build.MOVQ(next, p.dst)
		build.ADDQ(operand.U8(64), p.x)
	})
	build.RET()
}

// narrowAVX2 is convert to narrower lanes. Packing saturates, so the bits that do not fit are cleared first.
func narrowAVX2(name string, from, to int) {
	p := avx2.begin(name)
	kept := avx2.constant(min(from, 4), 1<<(8*to)-1)
	var narrowed func(row, width int) reg.VecVirtual
	narrowed = func(row, width int) reg.VecVirtual {
		if width == from {
			return avx2.load(from, from, at(p.a, row*from))
		}
		low, high := narrowed(row, 2*width), narrowed(row+16/width, 2*width)
		if width == 4 {
			build.VSHUFPS(operand.U8(0b10001000), high, low, low)
		} else {
			if 2*width == min(from, 4) {
				build.VPAND(kept, low, low)
				build.VPAND(kept, high, high)
			}
			pick(width, build.VPACKUSWB, build.VPACKUSDW, nil, nil)(high, low, low)
		}
		build.VPERMQ(operand.U8(0b11011000), low, low)
		return low
	}
	p.loop(64*to, 64*from, 0, func() {
		avx2.each(to, func(row int) { avx2.move(narrowed(row, to), at(p.dst, row*to)) })
	})
	end()
}

// unpackAVX2 is the twin of unpack. Each half of a register takes four values from a load of its own.
func unpackAVX2(name string) {
	p := avx2.begin(name)
	bytes, shifts, mask := avx2.load(4, 4, at(p.b, 0)), avx2.load(4, 4, at(p.b, 64)), avx2.broadcast(4, p.y)
	half, skipped := build.GP64(), build.XMM()
	build.MOVQ(p.x, half)
	build.SHRQ(operand.U8(1), half)
	build.VMOVDQU(avx2.broadcast(1, half).AsX(), skipped)
	upper := avx2.zero()
	build.VINSERTI128(operand.U8(1), skipped, upper, upper)
	build.VPSUBB(upper, bytes, bytes)
	p.loop(64*4, 0, 0, func() {
		avx2.each(4, func(row int) {
			v := build.YMM()
			build.VMOVDQU(at(p.a, 0), v.AsX())
			build.VINSERTI128(operand.U8(1), operand.Mem{Base: p.a, Index: half, Scale: 1}, v, v)
			build.VPSHUFB(bytes, v, v)
			build.VPSRLVD(shifts, v, v)
			build.VPAND(mask, v, v)
			build.VMOVDQU(v, at(p.dst, row*4))
			build.ADDQ(p.x, p.a)
		})
	})
	end()
}

// findPairAVX2 tests 32 positions at a time as findPair does, and goes on until some hit or the next 32 would begin after limit.
func findPairAVX2() {
	build.TEXT("findPairAVX2", build.NOSPLIT, "func(text *byte, limit, distance int, first, last byte) (skipped int, hits uint64)")
	build.Pragma("noescape")
	load := func(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }
	firsts, limit, lasts := load("text"), load("limit"), load("distance")
	first, last, skipped, hits := avx2.broadcast(1, load("first")), avx2.broadcast(1, load("last")), build.GP64(), build.GP64()
	build.ADDQ(firsts, lasts)
	build.SUBQ(operand.U8(32), limit)
	build.MOVQ(operand.I32(-32), skipped)
	build.Label("loop")
	build.ADDQ(operand.U8(32), skipped)
	a, b := build.YMM(), build.YMM()
	build.VPCMPEQB(operand.Mem{Base: firsts, Index: skipped, Scale: 1}, first, a)
	build.VPCMPEQB(operand.Mem{Base: lasts, Index: skipped, Scale: 1}, last, b)
	build.VPAND(a, b, a)
	build.VPMOVMSKB(a, hits.As32())
	build.TESTL(hits.As32(), hits.As32())
	build.JNZ(operand.LabelRef("done"))
	build.CMPQ(skipped, limit)
	build.JLE(operand.LabelRef("loop"))
	build.Label("done")
	build.Store(skipped, build.ReturnIndex(0))
	build.Store(hits, build.ReturnIndex(1))
	end()
}
