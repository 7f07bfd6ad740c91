package main

import (
	"context"
	"fmt"
	"math"
)

// runFirst compares the run of each query that fills the cache, on a new server, with its cold run on the same server.
func runFirst(o options, data dataset, queries []query) error {
	fmt.Printf("\n%s, scale %g, %d threads\n%-16s %10s %10s %8s\n", o.suite, o.scale, o.threads, "query", "cold", "first", "ratio")
	logSum := 0.0
	for _, q := range queries {
		cold, first := math.Inf(1), math.Inf(1)
		for range o.runs {
			before, filling, err := timeFirst(o, data, q)
			if err != nil {
				return fmt.Errorf("query %s: %w", q.name, err)
			}
			cold, first = min(cold, before), min(first, filling)
		}
		logSum += math.Log(first / cold)
		fmt.Printf("%-16s %10.1f %10.1f %8.2f\n", q.name, cold, first, first/cold)
	}
	fmt.Printf("%-38s %8.2f\n", "geometric mean", math.Exp(logSum/float64(len(queries))))
	return nil
}

func timeFirst(o options, data dataset, q query) (cold, first float64, err error) {
	u, err := startUrsusd(o, "cold", data)
	if err != nil {
		return 0, 0, err
	}
	defer u.close()
	if cold, err = best(2, func() (float64, error) { return u.time(q, o.threads) }); err != nil {
		return 0, 0, err
	} else if err := u.conn.Exec(context.Background(), "set ursus.cache = on").Close(); err != nil {
		return 0, 0, err
	}
	first, err = u.time(q, o.threads)
	return cold, first, err
}
