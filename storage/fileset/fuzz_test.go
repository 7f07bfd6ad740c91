package fileset_test

import (
	"bytes"
	"context"
	"fmt"
	"testing"

	"github.com/ursusd/ursusd/internal/codec"
	"github.com/ursusd/ursusd/internal/fn"
	"github.com/ursusd/ursusd/internal/memory"
	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/internal/vector"
	"github.com/ursusd/ursusd/storage"
	"github.com/ursusd/ursusd/storage/cache"
	"github.com/ursusd/ursusd/storage/fileset"
)

// oneFile is a store whose every path is the same file.
type oneFile struct {
	storage.Store
	*bytes.Reader
}

func (oneFile) Name() string                                                { return "test" }
func (oneFile) Identity() string                                            { return "test" }
func (oneFile) HasDir(context.Context, string) (bool, error)                { return false, nil }
func (f oneFile) OpenLoose(context.Context, string) (storage.Object, error) { return f, nil }

// fuzzText holds that any bytes give rows or an error with a SQLSTATE of its own, that what was wholly
// surveyed fits its types, and that the size of a block changes nothing.
func fuzzText(f *testing.F, name string) {
	for _, text := range forms() {
		f.Add([]byte(text), uint8(7), false)
	}
	f.Add([]byte(`{"a":[1,2.5e3],"b":{"c":["]"]},"d":"\ud83d\ude00"}`), uint8(1), true)
	f.Fuzz(func(t *testing.T, data []byte, size uint8, sampled bool) {
		read := func(blockSize int) (text string, opened bool, err error) {
			list := []fileset.Option{{Name: "location", Value: name}, {Name: "block_size", Value: fmt.Sprint(blockSize)}, {Name: "sample_size", Value: "-1"}}
			if sampled {
				list[2].Value = "20"
			}
			options, _ := fileset.ParseOptions(list)
			root := &fileset.Root{Reader: oneFile{Reader: bytes.NewReader(data)}, Cache: cache.New(memory.NewPool(0)), Threads: 1}
			source, err := root.Open(t.Context(), options)
			if err != nil {
				return "", false, err
			}
			err = storage.EachBatch(t.Context(), source, func(rows *vector.Batch) error {
				for row := range rows.Rows {
					for i, field := range source.Fields() {
						text += codec.Format(field.Type, rows.Columns[i].Value(field.Type.Class(), row), fn.DefaultEnv()) + "\x00"
					}
				}
				return nil
			})
			return text, true, err
		}
		whole, opened, err := read(1 << 20)
		if err != nil && (pgerr.From(err).Code == pgerr.InternalError || opened && !sampled && !bytes.Contains(data, []byte(`\u`)) && pgerr.From(err).Code != pgerr.NumericValueOutOfRange) {
			t.Fatal(err)
		}
		if cut, _, cutErr := read(1 + int(size)); (err == nil) != (cutErr == nil) || err == nil && cut != whole {
			t.Fatalf("whole: %q, %v\ncut: %q, %v", whole, err, cut, cutErr)
		}
	})
}

func FuzzCSV(f *testing.F) { fuzzText(f, "t.csv") }

func FuzzNDJSON(f *testing.F) { fuzzText(f, "t.ndjson") }
