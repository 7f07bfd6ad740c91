// Package functions holds tests that run every built-in function, cast and
// input routine on awkward values, and compare the results with those of a real
// PostgreSQL 17. They are skipped where there is none.
//
// The draws are seeded. To search further:
//
//	go test ./test/functions -draws 2000 -seed 7
package functions
