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
		return k
	case limit >= AVX2 && x.HasAVX2:
		return kernelsAVX2()
	}
	return &kernels{}
}
