package services

import (
	"bytes"
	"context"
	"io"
	"log"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"
	"testing"
	"time"
)

func serve(t testing.TB, handler http.Handler) string {
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.Start()
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

var upstream = &http.Transport{MaxIdleConnsPerHost: 128, DisableCompression: true}

// forwardTo keeps a request's Host, which its signature covers. change may be nil.
func forwardTo(address string, change func(*http.Request)) *httputil.ReverseProxy {
	target, _ := url.Parse(address)
	return &httputil.ReverseProxy{Transport: upstream, ErrorLog: log.New(io.Discard, "", 0), Rewrite: func(r *httputil.ProxyRequest) {
		r.Out.URL.Scheme, r.Out.URL.Host = target.Scheme, target.Host
		if change != nil {
			change(r.Out)
		}
	}}
}

// Fault is something that goes wrong with a request.
type Fault int

// The faults. Only with the first four does the request never reach the service.
const (
	Unavailable Fault = iota + 1
	Throttled
	Reset
	Stalled
	// ReplyLost closes the connection once the service has answered, and FailedAfter answers 500 instead.
	ReplyLost
	FailedAfter
	// Late holds the request until its client has given up, and only then passes it on.
	Late
	// Cut ends the reply halfway.
	Cut
	faults
)

// Proxy stands in front of a service, and delays, counts and spoils its requests.
type Proxy struct {
	// URL is the service's, by way of the proxy.
	URL string

	mu     sync.Mutex
	decide func(*http.Request) Fault
	seen   map[Fault]int
	log    []string
}

// Delayed passes each request on to a service after a delay.
func Delayed(address string, delay time.Duration) http.Handler {
	return forwardTo(address, func(*http.Request) { time.Sleep(delay) })
}

// NewProxy adds a delay to every request.
func NewProxy(t testing.TB, address string, delay time.Duration) *Proxy {
	p, forward := &Proxy{seen: map[Fault]int{}}, Delayed(address, delay)
	target, _ := url.Parse(address)
	p.URL = serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		spoil(p.next(r), forward, w, r)
	})) + target.Path
	return p
}

// Inject has decide, which may be nil, choose each request's fault or 0. It is called for one request at a time.
func (p *Proxy) Inject(decide func(*http.Request) Fault) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.decide = decide
}

// Random gives one request in so many a fault of any kind.
func Random(seed uint64, oneIn int) func(*http.Request) Fault {
	random, last := rand.New(rand.NewPCG(seed, 0)), 0
	return func(*http.Request) Fault {
		if random.IntN(oneIn) != 0 {
			return 0
		}
		last++
		return Fault(1 + last%int(faults-1))
	}
}

// Seen returns how often a fault has been injected.
func (p *Proxy) Seen(f Fault) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.seen[f]
}

// Requests returns the method and path of each since it was last called.
func (p *Proxy) Requests() (requests []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	requests, p.log = p.log, nil
	return requests
}

func (p *Proxy) next(r *http.Request) (f Fault) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.decide != nil {
		f = p.decide(r)
	}
	p.seen[f]++
	p.log = append(p.log, r.Method+" "+r.URL.RequestURI())
	return f
}

func spoil(f Fault, forward http.Handler, w http.ResponseWriter, r *http.Request) {
	if f == 0 {
		forward.ServeHTTP(w, r)
		return
	}
	body, _ := io.ReadAll(r.Body)
	if f == Stalled || f == Late {
		<-r.Context().Done()
	}
	reply := httptest.NewRecorder()
	if f == Late {
		time.Sleep(50 * time.Millisecond) // so that it comes after the next attempt
	}
	if f >= ReplyLost {
		// A context that can be cancelled keeps the proxy from watching the client's connection.
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		again := r.Clone(ctx)
		again.Body = io.NopCloser(bytes.NewReader(body))
		forward.ServeHTTP(reply, again)
	}
	switch f {
	case Unavailable:
		w.WriteHeader(http.StatusServiceUnavailable)
	case Throttled:
		w.WriteHeader(http.StatusTooManyRequests)
	case FailedAfter:
		w.WriteHeader(http.StatusInternalServerError)
	case Cut:
		maps.Copy(w.Header(), reply.Header())
		w.WriteHeader(reply.Code)
		_, _ = w.Write(reply.Body.Bytes()[:reply.Body.Len()/2])
		_ = http.NewResponseController(w).Flush()
		fallthrough
	default:
		panic(http.ErrAbortHandler)
	}
}
