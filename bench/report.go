package main

import (
	"fmt"
	"io"
	"math"
	"slices"
)

// report prints a mode's table as its queries finish.
type report struct {
	options
	out     io.Writer
	speedup bool
	lines   []line
}

func (r *report) begin(mode string, peers []engine) {
	fmt.Fprintf(r.out, "\n%s, scale %g, %s, %d threads: best of %d runs in ms; ratio is ursusd's time over the peer's\n",
		r.suite, r.scale, mode, r.threads, r.runs)
	fmt.Fprintf(r.out, "%-24s %9s", "query", "ursusd")
	for _, peer := range peers {
		fmt.Fprintf(r.out, " %14s %6s", peer.version(), "ratio")
	}
	if r.speedup {
		fmt.Fprintf(r.out, " %9s %8s", "1 thread", "speed-up")
	}
	fmt.Fprintln(r.out, "  answer")
}

func (r *report) add(l line) {
	r.lines = append(r.lines, l)
	r.print(l)
}

func (r *report) print(l line) {
	fmt.Fprintf(r.out, "%-24s %9.1f", l.name, l.ours)
	for _, ms := range l.peers {
		fmt.Fprintf(r.out, " %14.1f %6.2f", ms, l.ours/ms)
	}
	if r.speedup {
		fmt.Fprintf(r.out, " %9.1f %8.2f", l.oneThread, l.oneThread/l.ours)
	}
	fmt.Fprintln(r.out, " ", l.verdict)
}

// end prints the summary. A query that failed counts in no mean, and fails the run.
func (r *report) end(ours engine, peers []engine) error {
	good := slices.DeleteFunc(slices.Clone(r.lines), func(l line) bool { return l.failed })
	mean := func(of func(line) float64) float64 {
		sum := 0.0
		for _, l := range good {
			sum += math.Log(of(l))
		}
		return math.Exp(sum / float64(len(good)))
	}
	means := line{
		name: "geometric mean", verdict: fmt.Sprintf("over %d of %d", len(good), len(r.lines)),
		ours:      mean(func(l line) float64 { return l.ours }),
		oneThread: mean(func(l line) float64 { return l.oneThread }),
	}
	memory := line{name: "peak memory, MB", ours: peakMegabytes(ours)}
	for i, peer := range peers {
		means.peers = append(means.peers, mean(func(l line) float64 { return l.peers[i] }))
		memory.peers = append(memory.peers, peakMegabytes(peer))
	}
	r.print(means)
	r.speedup = false
	r.print(memory)
	if failed := len(r.lines) - len(good); failed > 0 {
		return fmt.Errorf("%d queries failed or gave another answer", failed)
	}
	return nil
}
