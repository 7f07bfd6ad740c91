package memory

import "golang.org/x/sys/unix"

// adviseHuge is only advice, so its failure changes nothing.
func adviseHuge(b []byte) { _ = unix.Madvise(b, unix.MADV_HUGEPAGE) }
