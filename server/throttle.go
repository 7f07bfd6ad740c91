package server

import (
	"net"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// Each failure to log in as one name from one address waits twice as long as the last, and they wait in line.
const (
	firstDelay   = 50 * time.Millisecond
	longestDelay = 2 * time.Second
	// longestLine is within the time that a login has.
	longestLine = 20 * time.Second
	// forgiveAfter is how long a count of failures lasts with no other.
	forgiveAfter   = 10 * time.Minute
	mostRemembered = 10_000
)

// throttle slows the guessing of passwords. It treats names that exist and others alike.
type throttle struct {
	mu       sync.Mutex
	failures *simplelru.LRU[attempt, failures]
}

type attempt struct{ host, user string }

type failures struct {
	last  time.Duration
	until time.Time // when the last in line is answered
}

// delay returns how long the answer to a login must wait. A right password waits behind the wrong ones
// too, or a guesser with many connections would know a guess to be wrong when no answer came at once.
func (t *throttle) delay(from net.Addr, user string, right bool) time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.failures == nil {
		t.failures, _ = simplelru.NewLRU[attempt, failures](mostRemembered, nil) // it refuses only a size below 1
	}
	host, _, _ := net.SplitHostPort(from.String())
	key, now := attempt{host, user}, time.Now()
	f, _ := t.failures.Get(key)
	if now.Sub(f.until) > forgiveAfter {
		f = failures{}
	}
	wait := max(0, f.until.Sub(now))
	if !right {
		f.last = min(max(2*f.last, firstDelay), longestDelay)
		wait = min(wait+f.last, longestLine)
		t.failures.Add(key, failures{f.last, now.Add(wait)})
	}
	return wait
}
