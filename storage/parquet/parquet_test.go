package parquet_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	writer "github.com/parquet-go/parquet-go"

	"github.com/ursusd/ursusd/internal/codec"
	"github.com/ursusd/ursusd/internal/fn"
	"github.com/ursusd/ursusd/internal/memory"
	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/storage"
	"github.com/ursusd/ursusd/storage/cache"
	"github.com/ursusd/ursusd/storage/parquet"
)

type object struct{ *bytes.Reader }

func (object) Name() string     { return "test.parquet" }
func (object) Identity() string { return "test" }

func open(data []byte) (storage.Source, error) {
	return parquet.Open(object{bytes.NewReader(data)}, cache.New(memory.NewPool(0)))
}

func TestReadsWhatPyarrowReads(t *testing.T) {
	python := cmp.Or(os.Getenv("PYTHON"), "../../.tools/python/bin/python")
	if _, err := exec.LookPath(python); err != nil {
		t.Skip("skipped: `make test` installs pyarrow; or set PYTHON")
	}
	outside, _ := filepath.Glob("../../../shared/testdata/parquet/*.parquet")
	if len(outside) == 0 {
		t.Log("other writers' files are skipped: ../shared/testdata is absent")
	}
	// Python's dates end at the year 9999.
	outside = slices.DeleteFunc(outside, func(path string) bool { return strings.Contains(path, "int96_from_spark") })
	oracle := exec.Command(python, append([]string{"testdata/oracle.py", t.TempDir()}, outside...)...)
	oracle.Stderr = os.Stderr
	output, err := oracle.Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(output) {
		var want struct {
			Path    string
			Columns map[string][]*string
		}
		if err := json.Unmarshal(line, &want); err != nil {
			t.Fatal(err)
		}
		t.Run(filepath.Base(want.Path), func(t *testing.T) {
			data, err := os.ReadFile(want.Path)
			if err != nil {
				t.Fatal(err)
			}
			source, err := open(data)
			if err != nil {
				t.Fatal(err)
			}
			for name, values := range want.Columns {
				checkColumn(t, source, slices.IndexFunc(source.Fields(), func(f types.Field) bool { return f.Name == name }), values)
			}
		})
	}
}

// checkColumn reads a column through the cache, around it, and for a few rows only.
func checkColumn(t *testing.T, source storage.Source, field int, texts []*string) {
	t.Helper()
	f := source.Fields()[field]
	class := f.Type.Class()
	for _, segment := range source.Segments() {
		few := []uint32{uint32(segment.Rows() / 3), uint32(segment.Rows() - 1)}
		bounds := segment.Bounds(field)
		for _, request := range []storage.Request{{}, {NoCache: true}, {NoCache: true, Wanted: few}} {
			column, err := segment.Read(field, request)
			if err != nil || column.Len() != segment.Rows() {
				t.Fatalf("%s: %v", f.Name, err)
			}
			for row, text := range texts[:segment.Rows()] {
				want := types.Null
				if text != nil {
					if want, err = codec.Input(f.Type, *text, fn.DefaultEnv()); err != nil {
						t.Fatalf("%s: %v", f.Name, err)
					}
				}
				got := column.Value(class, row)
				same := got.Identical(want) || math.IsNaN(got.Float) && math.IsNaN(want.Float)
				if !same && (request.Wanted == nil || slices.Contains(few, uint32(row))) {
					t.Fatalf("%s, row %d, %+v: got %+v, want %+v", f.Name, row, request, got, want)
				}
				below := !bounds.Min.Null && want.Compare(class, bounds.Min) < 0
				above := !bounds.Max.Null && want.Compare(class, bounds.Max) > 0
				if want.Null && bounds.NoNulls || !want.Null && (below || above || bounds.AllNulls) {
					t.Fatalf("%s: %+v is outside its bounds %+v", f.Name, want, bounds)
				}
			}
		}
		texts = texts[segment.Rows():]
	}
	if len(texts) > 0 {
		t.Fatalf("%s: %d rows are missing", f.Name, len(texts))
	}
}

// FuzzDamagedFile holds that any bytes give rows or an error with a SQLSTATE of its own.
func FuzzDamagedFile(f *testing.F) {
	type row struct {
		ID    int64   `parquet:"id"`
		Code  string  `parquet:"code,dict,snappy"`
		Note  *string `parquet:"note,plain"`
		Delta int32   `parquet:"delta,delta"`
	}
	note := "longer than a view holds"
	var file bytes.Buffer
	if err := writer.Write(&file, []row{{1, "a", &note, 5}, {2, "b", nil, 7}, {3, "a", &note, -9}}); err != nil {
		f.Fatal(err)
	}
	for i := range file.Len() {
		damaged := bytes.Clone(file.Bytes())
		damaged[i] ^= 0x55
		f.Add(damaged)
		f.Add(file.Bytes()[:i])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		source, err := open(data)
		for field := 0; err == nil && source.Rows() < 1<<20 && field < len(source.Fields()); field++ {
			source.Estimate(field)
			for _, segment := range source.Segments() {
				segment.Bounds(field)
				if _, readErr := segment.Read(field, storage.Request{}); readErr != nil {
					err = readErr
				}
			}
		}
		if err != nil && pgerr.From(err).Code == pgerr.InternalError {
			t.Fatal(err)
		}
	})
}
