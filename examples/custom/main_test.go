package main

import (
	"fmt"
	"testing"

	"github.com/ursusd/ursusd/catalog"
	"github.com/ursusd/ursusd/test/conformance"
)

func TestConformance(t *testing.T) {
	conformance.Run(t, conformance.Subject{
		Drivers:   []catalog.Driver{driver},
		Config:    func(t *testing.T) string { return fmt.Sprintf("catalog_type: arrow\nroot: %q", t.TempDir()) },
		NoHistory: true,
	})
}
