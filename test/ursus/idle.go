package ursus

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"
)

// Eventually fails unless fault, which says what is wrong, soon returns nothing.
func Eventually(t testing.TB, fault func() string) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); fault() != ""; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Error(fault())
			return
		}
	}
}

// CheckIdle fails unless the server, whose clients have left, comes to hold no memory but its cache's and no spill file.
func (s *Server) CheckIdle(t testing.TB) {
	t.Helper()
	Eventually(t, func() string {
		disk := s.Database.Spill.Usage()
		if held := s.Database.Memory.Used() - s.Database.Memory.Cached(); held != 0 || disk.Files != 0 || disk.Bytes != 0 {
			return fmt.Sprintf("%d bytes are still reserved, and %d spill files hold %d", held, disk.Files, disk.Bytes)
		}
		return ""
	})
}

// CheckNoWorkers fails if any goroutine of a server in this process stays behind.
func CheckNoWorkers(t testing.TB) {
	t.Helper()
	Eventually(t, func() string {
		stacks := make([]byte, 16<<20)
		for stack := range strings.SplitSeq(string(stacks[:runtime.Stack(stacks, true)]), "\n\n") {
			for _, folder := range []string{"server", "vexec", "catalog", "storage"} {
				if strings.Contains(stack, "github.com/ursusd/ursusd/"+folder) {
					return stack
				}
			}
		}
		return ""
	})
}
