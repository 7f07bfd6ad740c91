package parquet

import (
	"testing"

	"github.com/parquet-go/parquet-go/format"

	"github.com/ursusd/ursusd/internal/pgerr"
)

func TestLimitOnPageSize(t *testing.T) {
	header := &format.PageHeader{Type: format.DataPage, UncompressedPageSize: 1 << 30}
	if _, err := newPage(header, []byte{0}, true); err != nil {
		t.Error(err)
	}
	header.UncompressedPageSize++
	if _, err := newPage(header, []byte{0}, true); err == nil || pgerr.From(err).Code != pgerr.ProgramLimitExceeded {
		t.Errorf("got %v, want SQLSTATE 54000", err)
	}
}
