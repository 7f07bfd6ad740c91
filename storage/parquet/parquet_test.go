package parquet_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	writer "github.com/parquet-go/parquet-go"

	"github.com/ursusd/ursusd/internal/memory"
	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/storage"
	"github.com/ursusd/ursusd/storage/cache"
	"github.com/ursusd/ursusd/storage/parquet"
	"github.com/ursusd/ursusd/storage/storagetest"
)

type object struct{ *bytes.Reader }

func (object) Name() string     { return "test.parquet" }
func (object) Identity() string { return "test" }

func open(data []byte) (storage.Source, error) {
	return parquet.Open(object{bytes.NewReader(data)}, cache.New(memory.NewPool(0)))
}

func TestReadsWhatPyarrowReads(t *testing.T) {
	// Python's dates end at the year 9999.
	for _, want := range storagetest.Oracle(t, "parquet", "*.parquet", "int96_from_spark.parquet") {
		t.Run(filepath.Base(want.Path), func(t *testing.T) {
			data, err := os.ReadFile(want.Path)
			if err != nil {
				t.Fatal(err)
			}
			source, err := open(data)
			if err != nil {
				t.Fatal(err)
			}
			want.Check(t, source, true)
		})
	}
}

// FuzzDamagedFile holds that any bytes give rows or an error with a SQLSTATE of its own.
func FuzzDamagedFile(f *testing.F) {
	type row struct {
		ID    int64    `parquet:"id"`
		Code  string   `parquet:"code,dict,snappy"`
		Note  *string  `parquet:"note,plain"`
		Delta int32    `parquet:"delta,delta"`
		Tags  []string `parquet:"tags,list"`
	}
	note := "longer than a view holds"
	var file bytes.Buffer
	if err := writer.Write(&file, []row{{1, "a", &note, 5, nil}, {2, "b", nil, 7, []string{"x", "y"}}, {3, "a", &note, -9, nil}}); err != nil {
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
			for _, segment := range storagetest.Segments(t, source) {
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
