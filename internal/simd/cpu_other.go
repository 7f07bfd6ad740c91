//go:build !amd64

package simd

func bestKernels(Level) *kernels { return &kernels{} }

func findPairAVX512(*byte, int, int, byte, byte) uint64 { panic("simd: no AVX-512 on this processor") }

func depositBMI2(_, _ uint64) uint64 { panic("simd: no AVX-512 on this processor") }

func snappyShortAVX2(_, _ []byte, _ *[256]uint64, _, _ int) (_, _ int) {
	panic("simd: no AVX2 on this processor")
}

func findPairAVX2(*byte, int, int, byte, byte) (int, uint64) {
	panic("simd: no AVX2 on this processor")
}
