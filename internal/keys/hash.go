// Package keys finds rows by the values of their key columns: Table numbers
// the distinct keys of a stream, and Index finds the matches of a join.
//
// Both turn each row's keys into one 64-bit word. Where the keys are integers
// whose ranges multiply to less than 2^64 the word packs them exactly, and a
// small enough word indexes an array. Otherwise the word is a hash, and the
// stored columns confirm each match.
package keys

import (
	"math/bits"

	"github.com/zeebo/xxh3"

	"github.com/ursusd/ursusd/internal/decimal"
	"github.com/ursusd/ursusd/internal/simd"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/internal/vector"
)

// Hasher hashes rows. Equal rows hash alike in any layout.
type Hasher struct {
	hashes, words []uint64
	flat          vector.Vector
}

const nullWord = 0x6a09e667f3bcc909

// Hash returns the hash of each of n rows, valid until the next call.
func (h *Hasher) Hash(classes []types.Class, columns []*vector.Vector, n int) []uint64 {
	h.hashes, h.words = vector.Sized(h.hashes, n), vector.Sized(h.words, n)
	clear(h.hashes)
	for i, column := range columns {
		columnWords(h.words, classes[i], column.Flat(&h.flat))
		for row := range column.Nulls.Ones {
			h.words[row] = nullWord
		}
		simd.Add(simd.Cast[int64](h.words), simd.Cast[int64](h.words), simd.Cast[int64](h.hashes))
		simd.Mix(h.hashes, h.words)
	}
	return h.hashes
}

func columnWords(words []uint64, class types.Class, v *vector.Vector) {
	switch class {
	case types.ClassInt:
		clear(words)
		v.Pack(words, 0, 1)
	case types.ClassFloat:
		for i, x := range vector.Data[float64](v) {
			words[i] = uint64(vector.FloatKey(x))
		}
	case types.ClassWide:
		for i, x := range vector.Data[decimal.Int128](v) {
			words[i] = fold(x.Lo, uint64(x.Hi))
		}
	case types.ClassBytes:
		views := vector.Data[vector.View](v)
		for i := range views {
			v.Ahead(i)
			if w := &views[i]; w.Len() <= vector.MaxInline {
				words[i] = fold(w.Head, w.Tail)
			} else {
				words[i] = xxh3.Hash(v.Resolve(w))
			}
		}
	case types.ClassNumeric:
		residues(words, v)
	}
}

func fold(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a^0xa0761d6478bd642f, b^0xe7037ed1a0b428db)
	return hi ^ lo + a + b
}

func residues(words []uint64, v *vector.Vector) {
	unit := decimal.UnitResidue(int(v.Scale))
	switch v.Layout {
	case vector.Decimal:
		for i := range words {
			words[i] = v.Decimal(i).Residue()
		}
	case vector.Int128:
		for i, x := range vector.Data[decimal.Int128](v) {
			words[i] = x.Residue(unit)
		}
	default:
		clear(words)
		v.Pack(words, 0, 1)
		for i, x := range words {
			words[i] = decimal.Widen(int64(x)).Residue(unit)
		}
	}
}

// Partition picks one of 2^log2 partitions, independently of the bits that tables use.
func Partition(hash uint64, log2 int) int { return int(hash>>20) & (1<<log2 - 1) }

// verifier confirms that rows with equal hashes have equal keys.
type verifier struct {
	comparer    vector.Comparer
	left, right vector.Vector
	same, all   vector.Bitmap
}

// confirm marks each i where row leftRows[i] of left equals row rightRows[i] of
// right. A nil leftRows stands for every row.
func (v *verifier) confirm(left []*vector.Vector, leftRows []uint32, right []*vector.Vector, rightRows []uint32) vector.Bitmap {
	v.all = v.all.Filled(len(rightRows))
	for i, column := range left {
		if leftRows != nil {
			v.left.Gather(column, leftRows)
			column = &v.left
		}
		v.right.Gather(right[i], rightRows)
		v.same = v.comparer.Same(v.same, column, &v.right)
		v.all.And(v.same)
	}
	return v.all
}
