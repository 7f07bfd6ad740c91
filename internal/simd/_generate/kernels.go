package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// between: dst bit = x <= a < x+y, as one signed comparison of biased differences.
func (s isa) between(name string, w int) {
	p := s.begin(name)
	sign := build.GP64()
	build.MOVQ(operand.U64(1<<(8*w-1)), sign)
	build.XORQ(sign, p.x)
	build.XORQ(sign, p.y)
	low, span := s.broadcast(w, p.x), s.broadcast(w, p.y)
	p.loop(8, 64*w, 0, func() {
		s.storeMask(w, p.dst, func(row int) reg.GPVirtual {
			v := s.load(w, w, at(p.a, row*w))
			sub(w)(low, v, v)
			return s.compare(w, true, span, v)
		})
	})
	end()
}

// compareColumns: dst bit = a > b, or a == b.
func (s isa) compareColumns(name string, w int, greater bool) {
	p := s.begin(name)
	p.loop(8, 64*w, 64*w, func() {
		s.storeMask(w, p.dst, func(row int) reg.GPVirtual {
			return s.compare(w, greater, s.load(w, w, at(p.a, row*w)), s.load(w, w, at(p.b, row*w)))
		})
	})
	end()
}

// member: dst bit = bit a-x of the set b, which has y bits and a zero after them.
// A small set is held in one register, which spares the gather.
func (s isa) member(name string, w int, small bool) {
	p := s.begin(name)
	low, limit, one, lowBits := s.broadcast(4, p.x), s.broadcast(4, p.y), s.constant(4, 1), s.constant(4, 31)
	var set reg.VecVirtual
	if small {
		set = s.load(4, 4, at(p.b, 0))
	}
	and := build.VPANDD
	if s == avx2 {
		and = func(ops ...operand.Op) { build.VPAND(ops[0], ops[1], ops[2]) }
	}
	p.loop(8, 64*w, 0, func() {
		s.storeMask(4, p.dst, func(row int) reg.GPVirtual {
			v, index, words := s.load(w, 4, at(p.a, row*w)), s.vec(), s.zero()
			build.VPSUBD(low, v, v)
			build.VPMINUD(limit, v, v)
			build.VPSRLD(operand.U8(5), v, index)
			if small {
				build.VPERMD(set, index, words)
			} else {
				s.gather(p.b, index, words)
			}
			and(lowBits, v, v)
			build.VPSRLVD(v, words, words)
			and(one, words, words)
			return s.compare(4, false, words, one)
		})
	})
	end()
}

func (s isa) gather(table reg.Register, index, into reg.VecVirtual) {
	from := operand.Mem{Base: table, Index: index, Scale: 4}
	if s == avx512 {
		all := build.K()
		build.KXNORW(reg.K0, reg.K0, all)
		build.VPGATHERDD(from, all, into)
		return
	}
	all := s.vec()
	build.VPCMPEQD(index, index, all)
	build.VPGATHERDD(all, from, into)
	// Keeps the allocator from giving two of the operands one register, which faults.
	build.VPOR(index, all, all)
}

// convert: dst = a, in lanes of another width.
func (s isa) convert(name string, from, to int) {
	p := s.begin(name)
	wider := max(from, to)
	p.loop(64*to, 64*from, 0, func() {
		s.each(wider, func(row int) {
			v, out := s.load(from, wider, at(p.a, row*from)), at(p.dst, row*to)
			if to > from {
				s.move(v, out)
				return
			}
			map[[2]int]instruction{
				{2, 1}: build.VPMOVWB, {4, 1}: build.VPMOVDB, {8, 1}: build.VPMOVQB,
				{4, 2}: build.VPMOVDW, {8, 2}: build.VPMOVQW, {8, 4}: build.VPMOVQD,
			}[[2]int{from, to}](v, out)
		})
	})
	end()
}

// arithmetic: dst = a op b, wrapping.
func (s isa) arithmetic(name string, w int, op string) {
	p := s.begin(name)
	p.loop(64*w, 64*w, 64*w, func() {
		s.each(w, func(row int) {
			a, b := s.load(w, w, at(p.a, row*w)), s.load(w, w, at(p.b, row*w))
			switch op {
			case "add":
				add(w)(b, a, a)
			case "sub":
				sub(w)(b, a, a)
			default:
				s.mul(w, b, a)
			}
			s.move(a, at(p.dst, row*w))
		})
	})
	end()
}

// floats: dst = a op b.
func (s isa) floats(name string, op instruction) {
	p := s.begin(name)
	p.loop(64*8, 64*8, 64*8, func() {
		s.each(8, func(row int) {
			v := s.load(8, 8, at(p.a, row*8))
			op(at(p.b, row*8), v, v)
			s.move(v, at(p.dst, row*8))
		})
	})
	end()
}

// offset: dst = a+x, in 32 bits.
func (s isa) offset(name string) {
	p := s.begin(name)
	by := s.broadcast(4, p.x)
	p.loop(64*4, 64*4, 0, func() {
		s.each(4, func(row int) {
			v := s.vec()
			build.VPADDD(at(p.a, row*4), by, v)
			s.move(v, at(p.dst, row*4))
		})
	})
	end()
}

// prefetch asks for the elements of b, x bytes each, that a lists.
func (s isa) prefetch(name string) {
	const unrolled = 8
	p := s.begin(name)
	build.IMUL3Q(operand.U8(64/unrolled), p.blocks, p.blocks)
	p.loop(0, unrolled*4, 0, func() {
		for row := range unrolled {
			place := build.GP64()
			build.MOVL(at(p.a, row*4), place.As32())
			build.IMULQ(p.x, place)
			build.PREFETCHT1(operand.Mem{Base: p.b, Index: place, Scale: 1})
		}
	})
	build.RET()
}

// prefetchStrings asks for both ends of the string of each view of a, in the heaps b. A short one stands for the first heap's start.
func (s isa) prefetchStrings(name string) {
	const unrolled = 4
	p, zero := s.begin(name), build.GP64()
	build.XORQ(zero, zero)
	build.IMUL3Q(operand.U8(64/unrolled), p.blocks, p.blocks)
	p.loop(0, unrolled*16, 0, func() {
		for row := range unrolled {
			length, place, heap := build.GP64(), build.GP64(), build.GP64()
			build.MOVL(at(p.a, row*16), length.As32())
			build.MOVQ(at(p.a, row*16+8), place)
			build.CMPQ(length, operand.U8(12))
			build.CMOVQLS(zero, place)
			build.MOVL(place.As32(), heap.As32())
			build.SHRQ(operand.U8(32), place)
			build.LEAQ(operand.Mem{Base: heap, Index: heap, Scale: 2}, heap)
			build.ADDQ(operand.Mem{Base: p.b, Index: heap, Scale: 8}, place)
			build.PREFETCHT1(at(place, 0))
			build.PREFETCHT1(operand.Mem{Base: place, Index: length, Scale: 1})
		}
	})
	build.RET()
}

// pack: dst += (a-x)*y, in 64 bits.
func (s isa) pack(name string, w int) {
	p := s.begin(name)
	low, stride := s.broadcast(8, p.x), s.broadcast(8, p.y)
	p.loop(64*8, 64*w, 0, func() {
		s.each(8, func(row int) {
			v := s.load(w, 8, at(p.a, row*w))
			build.VPSUBQ(low, v, v)
			s.mul(8, stride, v)
			build.VPADDQ(at(p.dst, row*8), v, v)
			s.move(v, at(p.dst, row*8))
		})
	})
	end()
}

// mix: dst = the hash of a, with the multiplier x.
func (s isa) mix(name string) {
	p := s.begin(name)
	factor := s.broadcast(8, p.x)
	p.loop(64*8, 64*8, 0, func() {
		s.each(8, func(row int) {
			v, high := s.load(8, 8, at(p.a, row*8)), s.vec()
			s.mul(8, factor, v)
			build.VPSRLQ(operand.U8(32), v, high)
			build.VXORPS(high, v, v)
			s.mul(8, factor, v)
			s.move(v, at(p.dst, row*8))
		})
	})
	end()
}

// minMax: dst = 64 bytes of minima of a, then 64 of maxima.
func (s isa) minMax(name string, w int) {
	p := s.begin(name)
	least, most := s.load(w, w, at(p.a, 0)), s.load(w, w, at(p.a, 0))
	p.loop(0, 64*w, 0, func() {
		s.each(w, func(row int) {
			v := s.load(w, w, at(p.a, row*w))
			if w == 8 && s == avx2 {
				less, more := s.vec(), s.vec()
				build.VPCMPGTQ(v, least, less)
				build.VPCMPGTQ(most, v, more)
				build.VBLENDVPD(less, v, least, least)
				build.VBLENDVPD(more, v, most, most)
				return
			}
			pick(w, build.VPMINSB, build.VPMINSW, build.VPMINSD, build.VPMINSQ)(v, least, least)
			pick(w, build.VPMAXSB, build.VPMAXSW, build.VPMAXSD, build.VPMAXSQ)(v, most, most)
		})
	})
	for offset := 0; offset < 64; offset += s.bytes {
		s.move(least, at(p.dst, offset))
		s.move(most, at(p.dst, 64+offset))
	}
	end()
}

// sum: dst = 64-bit partial sums of a.
func (s isa) sum(name string, w int) {
	p := s.begin(name)
	totals := [2]reg.VecVirtual{s.zero(), s.zero()}
	p.loop(0, 64*w, 0, func() {
		s.each(8, func(row int) {
			build.VPADDQ(s.load(w, 8, at(p.a, row*w)), totals[0], totals[0])
			totals[0], totals[1] = totals[1], totals[0]
		})
	})
	build.VPADDQ(totals[1], totals[0], totals[0])
	s.move(totals[0], at(p.dst, 0))
	end()
}

// sumFour: dst = 64 bytes of partial sums of a for each of the groups x to x+3, as b assigns them.
func (s isa) sumFour(name string, w int) {
	p := s.begin(name)
	var totals, ids [4]reg.VecVirtual
	for g := range totals {
		totals[g], ids[g] = s.zero(), s.broadcast(8, p.x)
		build.INCQ(p.x)
	}
	p.loop(0, 64*w, 64*4, func() {
		s.each(8, func(row int) {
			v, groups := s.load(w, 8, at(p.a, row*w)), s.load(4, 8, at(p.b, row*4))
			for g, total := range totals {
				if s == avx512 {
					k := build.K()
					build.VPCMPEQQ(ids[g], groups, k)
					build.VPADDQ(v, total, k, total)
					continue
				}
				kept := s.vec()
				build.VPCMPEQQ(ids[g], groups, kept)
				build.VPAND(v, kept, kept)
				build.VPADDQ(kept, total, total)
			}
		})
	})
	for g, total := range totals {
		s.move(total, at(p.dst, 64*g))
	}
	end()
}

// lookup: dst = b[a], for a table that one register holds.
func (s isa) lookup(name string, w int) {
	p := s.begin(name)
	table := s.load(4, 4, at(p.b, 0))
	p.loop(64*4, 64*w, 0, func() {
		s.each(4, func(row int) {
			v := s.load(w, 4, at(p.a, row*w))
			build.VPERMD(table, v, v)
			s.move(v, at(p.dst, row*4))
		})
	})
	end()
}

// compress: dst = the lanes whose bit is set in b. They are those of a or,
// if counting, a's first register plus 16 for each register so far.
func compress(name string, w int, counting bool) {
	s := avx512
	p := s.begin(name)
	var counter, step reg.VecVirtual
	if counting {
		counter, step = s.load(4, 4, at(p.a, 0)), s.constant(4, 16)
	}
	p.loop(0, 64*w, 8, func() {
		s.each(w, func(row int) {
			k, bits, packed, v := build.K(), build.GP64(), s.vec(), counter
			mask := at(p.b, row/8)
			map[int]func(operand.Op, operand.Op){1: build.KMOVQ, 2: build.KMOVD, 4: build.KMOVW, 8: build.KMOVB}[w](mask, k)
			if !counting {
				v = s.load(w, w, at(p.a, row*w))
			}
			map[int]func(_, _, _ operand.Op){
				1: build.VPCOMPRESSB_Z, 2: build.VPCOMPRESSW_Z, 4: build.VPCOMPRESSD_Z, 8: build.VPCOMPRESSQ_Z,
			}[w](v, k, packed)
			s.move(packed, at(p.dst, 0))
			build.KMOVQ(k, bits)
			build.POPCNTQ(bits, bits)
			build.LEAQ(operand.Mem{Base: p.dst, Index: bits, Scale: uint8(w)}, p.dst)
			if counting {
				build.VPADDD(step, counter, counter)
			}
		})
	})
	end()
}

// expand: dst = x where the bit of b is set, and the y lanes of a elsewhere. It goes backwards, so a may be dst.
func expand(name string, w int) {
	s := avx512
	p := s.begin(name)
	filler, end64 := s.broadcast(w, p.x), build.GP64()
	build.LEAQ(operand.Mem{Base: p.a, Index: p.y, Scale: uint8(w)}, p.a)
	build.IMUL3Q(operand.U32(64*w), p.blocks, end64)
	build.ADDQ(end64, p.dst)
	p.loop(0, 0, 0, func() {
		build.SUBQ(operand.U32(64*w), p.dst)
		for row := 64 - 64/w; row >= 0; row -= 64 / w {
			k, bits, v := build.K(), build.GP64(), s.vec()
			gaps := operand.Mem{Base: p.b, Index: p.blocks, Scale: 8, Disp: row/8 - 8}
			map[int]func(_, _ operand.Op){1: build.KMOVQ, 2: build.KMOVD, 4: build.KMOVW, 8: build.KMOVB}[w](gaps, k)
			map[int]func(_, _ operand.Op){1: build.KNOTQ, 2: build.KNOTD, 4: build.KNOTW, 8: build.KNOTB}[w](k, k)
			build.KMOVQ(k, bits)
			build.POPCNTQ(bits, bits)
			build.NEGQ(bits)
			build.LEAQ(operand.Mem{Base: p.a, Index: bits, Scale: uint8(w)}, p.a)
			s.move(filler, v)
			pick(w, build.VPEXPANDB, build.VPEXPANDW, build.VPEXPANDD, build.VPEXPANDQ)(at(p.a, 0), k, v)
			s.move(v, at(p.dst, row*w))
		}
	})
	end()
}

// findPair returns a bit for each of the first n <= 64 positions of text that
// holds first, and last a further distance on. Masked loads never read past them.
func findPair() {
	build.TEXT("findPairAVX512", build.NOSPLIT, "func(text *byte, n, distance int, first, last byte) uint64")
	build.Pragma("noescape")
	text, n := build.Load(build.Param("text"), build.GP64()), build.Load(build.Param("n"), build.GP64())
	distance, bits, k := build.Load(build.Param("distance"), build.GP64()), build.GP64(), build.K()
	build.MOVQ(operand.I32(-1), bits)
	build.BZHIQ(n, bits, bits)
	build.KMOVQ(bits, k)
	for _, name := range []string{"first", "last"} {
		wanted := build.ZMM()
		build.VPBROADCASTB(build.Load(build.Param(name), build.GP32()), wanted)
		build.VPCMPEQB(at(text, 0), wanted, k, k)
		build.ADDQ(distance, text)
	}
	build.KMOVQ(k, bits)
	build.Store(bits, build.ReturnIndex(0))
	end()
}

// deposit spreads the low bits of packed over the ones of mask.
func deposit() {
	build.TEXT("depositBMI2", build.NOSPLIT, "func(packed, mask uint64) uint64")
	packed, mask := build.Load(build.Param("packed"), build.GP64()), build.Load(build.Param("mask"), build.GP64())
	build.PDEPQ(mask, packed, mask)
	build.Store(mask, build.ReturnIndex(0))
	build.RET()
}

// unpack: dst = the x-bit values of a, as the plan b places them; y is their mask.
func unpack(name string) {
	s := avx512
	p := s.begin(name)
	bytes, shifts, mask := s.load(4, 4, at(p.b, 0)), s.load(4, 4, at(p.b, 64)), s.broadcast(4, p.y)
	p.loop(64*4, 0, 0, func() {
		s.each(4, func(row int) {
			v := s.vec()
			build.VPERMB(at(p.a, 0), bytes, v)
			build.VPSRLVD(shifts, v, v)
			build.VPANDD(mask, v, v)
			s.move(v, at(p.dst, row*4))
			build.LEAQ(operand.Mem{Base: p.a, Index: p.x, Scale: 2}, p.a)
		})
	})
	end()
}
