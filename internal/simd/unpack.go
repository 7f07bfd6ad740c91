package simd

// maxUnpackWidth is the widest value that four bytes hold at any bit offset.
const maxUnpackWidth = 25

// unpackPlans has, for each width, the four bytes that each of 16 values lies in, and then its offset in them.
var unpackPlans = func() (plans [maxUnpackWidth + 1][32]uint32) {
	for width := range plans {
		for i := range 16 {
			first := uint32(i * width)
			plans[width][i], plans[width][16+i] = first/8*0x01010101+0x03020100, first%8
		}
	}
	return plans
}()

// Unpack decodes the first values of dst from src, where each takes width bits,
// and returns how many: a multiple of 64, or 0 if there is no assembly for it.
// src must have the capacity for 64 more bytes.
func Unpack(dst []int32, src []byte, width int) int {
	if width > maxUnpackWidth {
		return 0
	}
	_ = src[:len(dst)*width/8+64]
	return active.Load().unpack.run(address(dst), address(src), address(unpackPlans[width][:]), len(dst), int64(width), 1<<width-1)
}
