package server

import (
	"net"
	"testing"
	"time"
)

func TestThrottle(t *testing.T) {
	var th throttle
	from := func(last byte, port int) net.Addr { return &net.TCPAddr{IP: net.IPv4(127, 0, 0, last), Port: port} }
	var wait time.Duration
	for port := range 8 {
		next := th.delay(from(1, port), "ann", false)
		if next <= wait {
			t.Errorf("failure %d waits %v, after %v", port, next, wait)
		}
		wait = next
	}
	if got := th.delay(from(1, 9), "ann", true); got < wait/2 {
		t.Errorf("a right guess passed the line of %v in %v", wait, got)
	}
	if got := th.delay(from(2, 9), "ann", true) + th.delay(from(1, 9), "bob", true); got != 0 {
		t.Errorf("others wait %v", got)
	}
}
