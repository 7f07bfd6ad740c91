package decimal

import (
	"math/big"
	"math/bits"
)

// A number's residue is its value modulo the prime 2^61-1. Equal numbers have
// equal residues whatever their scale or width, which makes it the hash of a numeric.
const (
	prime = 1<<61 - 1
	tenth = 0x1ccccccccccccccc // the inverse of 10
)

func reduce(x uint64) uint64 {
	if x = x&prime + x>>61; x >= prime {
		x -= prime
	}
	return x
}

func mulMod(x, y uint64) uint64 {
	hi, lo := bits.Mul64(x, y)
	return reduce(hi<<3 + lo>>61 + lo&prime)
}

// UnitResidue is the residue of 10^-scale.
func UnitResidue(scale int) uint64 {
	unit := uint64(1)
	for power := uint64(tenth); scale > 0; scale, power = scale>>1, mulMod(power, power) {
		if scale&1 != 0 {
			unit = mulMod(unit, power)
		}
	}
	return unit
}

// Residue is the residue of x times the number whose residue is unit.
func (x Int128) Residue(unit uint64) uint64 {
	hi, lo := x.Magnitude()
	r := mulMod(reduce(reduce(reduce(hi)<<3)+reduce(lo)), unit)
	if x.Hi < 0 {
		return reduce(prime - r)
	}
	return r
}

// Residue is the residue of d.
func (d Decimal) Residue() uint64 {
	switch {
	case d.form != Finite:
		return prime + 2 + uint64(d.form)
	case d.large != nil:
		return mulMod(new(big.Int).Mod(d.large, big.NewInt(prime)).Uint64(), UnitResidue(d.Scale()))
	}
	return d.small.Residue(UnitResidue(d.Scale()))
}
