package simd

import "golang.org/x/sys/cpu"

func bestKernels(limit Level) *kernels {
	x := &cpu.X86
	switch {
	case limit >= AVX512 && x.HasAVX512F && x.HasAVX512BW && x.HasAVX512DQ && x.HasAVX512VL && x.HasBMI2:
		k := kernelsAVX512()
		if !x.HasAVX512VBMI2 {
			k.compress[lane[int8]()], k.compress[lane[int16]()], k.unpack = nil, nil, nil
		}
		k.deposits = true
		return k
	case limit >= AVX2 && x.HasAVX2 && x.HasBMI1 && x.HasBMI2:
		k := kernelsAVX2()
		// AMD's PDEP was very slow before Zen 3, which is also its first processor with ERMS.
		k.deposits = x.HasERMS
		return k
	}
	return &kernels{}
}

// For the assembly, and for each byte of a mask: where its ones are, and for each zero how many precede it, with -1 for a one.
var onesOf, ranksOfZeros [256][8]int8

func init() {
	for mask := range onesOf {
		ones := 0
		for i := range 8 {
			if ranksOfZeros[mask][i] = int8(i - ones); mask>>i&1 != 0 {
				onesOf[mask][ones], ranksOfZeros[mask][i] = int8(i), -1
				ones++
			}
		}
	}
}
