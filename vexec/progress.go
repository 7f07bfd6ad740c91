package vexec

import (
	"time"

	"github.com/ursusd/ursusd/planner/plan"
)

// Progress is how far a running statement has got.
type Progress struct {
	// Queued says that it waits for other heavy statements.
	Queued   bool
	Computed time.Duration // summed over threads
	// Scanned and ToScan count the rows of its tables, with those that it can skip.
	Scanned, ToScan int64
	Memory, Spilled int64
}

// Fraction is the part of the scanning that is done.
func (p Progress) Fraction() float64 { return min(float64(p.Scanned)/float64(max(p.ToScan, 1)), 1) }

// Progress may be called from any goroutine.
func (c *Cursor) Progress() Progress {
	x := c.execution
	p := Progress{
		Queued: x.admission.queue.Load(), Computed: time.Duration(x.admission.spent.Load()),
		Scanned: x.scanned.Load(), ToScan: x.toScan, Memory: x.pool.Used(),
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	p.Spilled = x.spilled
	for file := range x.files {
		p.Spilled += file.Size()
	}
	return p
}

func rowsToScan(node plan.Node) (rows int64) {
	if scan, ok := node.(*plan.Scan); ok {
		return scan.Table.Source.Rows()
	}
	for _, input := range node.Inputs() {
		rows += rowsToScan(input)
	}
	return rows
}
