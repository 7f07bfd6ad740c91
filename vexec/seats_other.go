//go:build !linux

package vexec

// seats leaves the placing of threads to the system.
type seats struct{}

func (*seats) take() int { return -1 }
func (*seats) leave(int) {}
func makeWay()           {}
