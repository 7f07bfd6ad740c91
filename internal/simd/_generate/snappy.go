package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// snappyShort decodes the common elements for Unsnappy. Literals and copies take one path,
// with no branch between them for the processor to mispredict.
func snappyShort() {
	build.TEXT("snappyShortAVX2", build.NOSPLIT, "func(dst, src []byte, tags *[256]uint64, d, s int) (written, read int)")
	build.Pragma("noescape")
	dst, out := build.Load(build.Param("dst").Base(), build.GP64()), build.Load(build.Param("d"), build.GP64())
	in, inEnd := build.Load(build.Param("s"), build.GP64()), build.Load(build.Param("src").Len(), build.GP64())
	tags, outEnd := build.Load(build.Param("tags"), build.GP64()), build.Load(build.Param("dst").Len(), build.GP64())
	tag, from := build.GP64(), build.GP64()
	build.Load(build.Param("src").Base(), from)
	build.ADDQ(from, in)
	build.ADDQ(from, inEnd)
	build.ADDQ(dst, out)
	build.ADDQ(dst, outEnd)
	build.SUBQ(operand.U8(72), inEnd)
	build.SUBQ(operand.U8(64), outEnd)
	build.MOVBQZX(at(in, 0), tag)

	build.Label("loop")
	jump := func(a, b operand.Op, when func(operand.Op), label string) {
		build.CMPQ(a, b)
		when(operand.LabelRef(label))
	}
	jump(in, inEnd, build.JAE, "done")
	jump(out, outEnd, build.JAE, "done")
	entry := func(offset int) operand.Mem { return operand.Mem{Base: tags, Index: tag, Scale: 8, Disp: offset} }
	length, offset, literal := build.GP64(), build.GP64(), build.GP64()
	build.MOVWQZX(at(in, 1), offset)
	build.ANDW(entry(2), offset.As16())
	build.MOVLQZX(entry(4), length)
	build.ADDQ(length, offset)
	build.MOVBQZX(entry(0), length)
	build.MOVQ(out, from)
	build.SUBQ(offset, from)
	jump(from, dst, build.JLT, "done")
	jump(offset, length, build.JB, "overlap")
	build.LEAQ(at(in, 1), literal)
	build.TESTB(operand.U8(3), tag.As8())
	build.CMOVQEQ(literal, from)
	v := build.YMM()
	build.VMOVDQU(at(from, 0), v)
	build.VMOVDQU(v, at(out, 0))
	jump(length, operand.U8(32), build.JBE, "next")
	build.VMOVDQU(at(from, 32), v)
	build.VMOVDQU(v, at(out, 32))

	// Both places where the next tag may be are loaded before it is known which.
	build.Label("next")
	build.ADDQ(length, out)
	afterLiteral, afterCopy := length, offset
	build.MOVQ(tag, afterLiteral)
	build.SHRQ(operand.U8(2), afterLiteral)
	build.MOVQ(tag, afterCopy)
	build.ANDL(operand.U8(3), afterCopy.As32())
	indexed := func(index reg.Register, disp int) operand.Mem {
		return operand.Mem{Base: in, Index: index, Scale: 1, Disp: disp}
	}
	build.MOVBQZX(indexed(afterLiteral, 2), from)
	build.MOVBQZX(indexed(afterCopy, 1), tag)
	build.LEAQ(indexed(afterLiteral, 2), afterLiteral)
	build.LEAQ(indexed(afterCopy, 1), in)
	build.CMOVQEQ(from, tag)
	build.CMOVQEQ(afterLiteral, in)
	build.JMP(operand.LabelRef("loop"))

	build.Label("overlap")
	jump(offset, operand.U8(8), build.JB, "done")
	build.XORQ(offset, offset)
	build.Label("words")
	build.MOVQ(operand.Mem{Base: from, Index: offset, Scale: 1}, literal)
	build.MOVQ(literal, operand.Mem{Base: out, Index: offset, Scale: 1})
	build.ADDQ(operand.U8(8), offset)
	jump(offset, length, build.JB, "words")
	build.JMP(operand.LabelRef("next"))

	build.Label("done")
	build.SUBQ(dst, out)
	build.Store(out, build.ReturnIndex(0))
	build.SUBQ(build.Load(build.Param("src").Base(), from), in)
	build.Store(in, build.ReturnIndex(1))
	end()
}
