package memory

import (
	"sync"

	"golang.org/x/sys/unix"
)

// heapChunk is the unit in which the Go runtime maps its heap. Advice on one lasts.
const heapChunk = 4 << 20

var advised sync.Map // the chunks' numbers

// adviseHuge covers whole chunks, so that small buffers share huge pages. It is only advice, and may fail.
func adviseHuge(start, size uintptr) {
	for chunk := start / heapChunk; chunk*heapChunk < start+size; chunk++ {
		if _, done := advised.Load(chunk); !done {
			advised.Store(chunk, nil)
			_, _, _ = unix.RawSyscall(unix.SYS_MADVISE, chunk*heapChunk, heapChunk, unix.MADV_HUGEPAGE)
		}
	}
}
