package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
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
		fmt.Fprintf(r.out, " %17s %6s", peer.version(), "ratio")
	}
	fmt.Fprintf(r.out, " %7s", "to best")
	if r.speedup {
		fmt.Fprintf(r.out, " %9s %8s", "1 thread", "speed-up")
	}
	fmt.Fprintln(r.out, "  answer")
}

func (r *report) add(l line) {
	r.lines = append(r.lines, l)
	r.print(l, l.ratios())
}

// ratios has our time over each peer's, and then over the least of them.
func (l line) ratios() (ratios []float64) {
	worst := 0.0
	for _, ms := range l.peers {
		if ratios = append(ratios, l.ours/ms); l.ours/ms > worst {
			worst = l.ours / ms
		}
	}
	return append(ratios, worst)
}

func (r *report) print(l line, ratios []float64) {
	fmt.Fprintf(r.out, "%-24s %9.1f", l.name, l.ours)
	for i, ms := range l.peers {
		fmt.Fprint(r.out, strings.ReplaceAll(fmt.Sprintf(" %17.1f %6.2f", ms, ratios[i]), "NaN", "  -"))
	}
	fmt.Fprintf(r.out, " %7.2f", ratios[len(l.peers)])
	if r.speedup {
		fmt.Fprintf(r.out, " %9.1f %8.2f", l.oneThread, l.oneThread/l.ours)
	}
	fmt.Fprintln(r.out, " ", l.verdict)
}

// end prints the summary. A query that failed counts in no mean, and fails the run.
// The means for a peer are over the queries that it ran.
func (r *report) end(ours engine, peers []engine) error {
	good := slices.DeleteFunc(slices.Clone(r.lines), func(l line) bool { return l.failed })
	mean := func(of func(line) float64) float64 {
		sum, count := 0.0, 0.0
		for _, l := range good {
			if !math.IsNaN(of(l)) {
				sum, count = sum+math.Log(of(l)), count+1
			}
		}
		return math.Exp(sum / count)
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
	ratios := make([]float64, len(peers)+1)
	for i := range ratios {
		ratios[i] = mean(func(l line) float64 { return l.ratios()[i] })
	}
	r.print(means, ratios)
	r.speedup = false
	r.print(memory, memory.ratios())
	if failed := len(r.lines) - len(good); failed > 0 {
		return fmt.Errorf("%d queries failed or gave another answer", failed)
	}
	return nil
}
