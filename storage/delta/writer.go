package delta

import (
	"cmp"
	"context"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"github.com/ursusd/ursusd/internal/codec"
	"github.com/ursusd/ursusd/internal/keys"
	"github.com/ursusd/ursusd/internal/memory"
	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/internal/vector"
	"github.com/ursusd/ursusd/storage"
	"github.com/ursusd/ursusd/storage/parquet"
)

// WriterOptions say where and how a Writer works.
type WriterOptions struct {
	Store storage.WritableStore
	Dir   string
	// FileRows bounds a file. It is DefaultFileRows if 0.
	FileRows int
	Threads  int
	Pool     *memory.Pool
}

// The sizes of what a Writer holds. Its memory does not grow with the table.
const (
	DefaultFileRows = 1 << 20
	groupRows       = 1 << 17
	groupBytes      = 48 << 20
	fileBytes       = 256 << 20 // before encoding
	// bufferBytes is for the unfinished row groups of all partitions, and openBytes for their unfinished files.
	bufferBytes = 96 << 20
	openBytes   = 2 * fileBytes
)

// Writer turns rows into data files. The caller's thread sorts them into
// partitions and row groups, and other threads encode and store those.
type Writer struct {
	WriterOptions
	schema *Schema
	ctx    context.Context
	cancel context.CancelFunc
	tasks  *errgroup.Group

	// stored has the fields of a data file, which are at the given positions in a row.
	stored                   []types.Field
	positions, partitionKeys []int
	numbers                  *keys.Table // of the partitions; nil if there is only one
	partitions               []*partition
	buffered, open           int64
	files                    []*outputFile
	spare                    chan *vector.Batch // buffers that have been encoded

	chosen      vector.Batch
	picked, cut *vector.Batch
}

type partition struct {
	values map[string]*string
	dir    string
	buffer *vector.Batch
	file   *outputFile
	rows   []uint32 // of the batch at hand
}

type outputFile struct {
	groups  []**parquet.Group
	encoded sync.WaitGroup
	rows    int
	bytes   int64
	done    *File
}

// NewWriter returns a writer, which must be closed.
func NewWriter(ctx context.Context, schema *Schema, o WriterOptions) *Writer {
	o.FileRows, o.Pool = cmp.Or(o.FileRows, DefaultFileRows), o.Pool.Child("writing", 0)
	w := &Writer{WriterOptions: o, schema: schema, spare: make(chan *vector.Batch, o.Threads+2)}
	ctx, w.cancel = context.WithCancel(ctx)
	w.tasks, w.ctx = errgroup.WithContext(ctx)
	w.tasks.SetLimit(o.Threads + 1) // one may be waiting for the disk
	var classes []types.Class
	for i, f := range schema.Fields {
		if !schema.columns[i].isPartition {
			w.stored, w.positions = append(w.stored, types.Field{Name: f.Name, Type: portable(f.Type)}), append(w.positions, i)
		}
	}
	for _, name := range schema.PartitionBy {
		i := slices.IndexFunc(schema.Fields, func(f types.Field) bool { return f.Name == name })
		w.partitionKeys, classes = append(w.partitionKeys, i), append(classes, schema.Fields[i].Type.Class())
	}
	if classes != nil {
		w.numbers = keys.NewTable(classes, o.Pool)
	} else {
		w.partitions = []*partition{{}}
	}
	w.picked, w.cut = vector.NewBatch(len(w.stored)), vector.NewBatch(len(w.stored))
	return w
}

func (w *Writer) choose(b *vector.Batch, positions []int) *vector.Batch {
	w.chosen.Columns, w.chosen.Rows = w.chosen.Columns[:0], b.Rows
	for _, position := range positions {
		w.chosen.Columns = append(w.chosen.Columns, b.Columns[position])
	}
	return &w.chosen
}

// Write copies rows that have the schema's fields.
func (w *Writer) Write(b *vector.Batch) error {
	switch {
	case w.ctx.Err() != nil || b.Rows == 0:
		return context.Cause(w.ctx)
	case w.numbers == nil:
		return w.add(w.partitions[0], w.choose(b, w.positions))
	}
	numbers, err := w.numbers.Insert(w.choose(b, w.partitionKeys).Columns, b.Rows)
	for i := 0; err == nil && i < len(w.numbers.Fresh()); i++ {
		err = w.addPartition(b, int(w.numbers.Fresh()[i]))
	}
	if err != nil {
		return err
	}
	for row, number := range numbers {
		w.partitions[number].rows = append(w.partitions[number].rows, uint32(row))
	}
	data := w.choose(b, w.positions)
	for _, number := range numbers {
		if p := w.partitions[number]; len(p.rows) > 0 {
			w.picked.Gather(data, p.rows)
			p.rows = p.rows[:0]
			if err := w.add(p, w.picked); err != nil {
				return err
			}
		}
	}
	w.shed()
	return nil
}

// maxFolderName keeps a partition's folder within what file systems allow. The log has the whole value.
const maxFolderName = 200

func (w *Writer) addPartition(b *vector.Batch, row int) error {
	p := &partition{values: map[string]*string{}}
	for _, position := range w.partitionKeys {
		f, shown := w.schema.Fields[position], "__HIVE_DEFAULT_PARTITION__"
		p.values[f.Name] = nil
		if value := b.Columns[position].Value(f.Type.Class(), row); !value.Null {
			text := partitionText(f.Type, value)
			if text == "" {
				return pgerr.New(pgerr.InvalidParameterValue, "partition column %q cannot hold an empty string", f.Name).
					WithDetail("Delta would read it back as NULL.")
			}
			p.values[f.Name], shown = &text, url.QueryEscape(text)
		}
		name := url.QueryEscape(f.Name) + "=" + shown
		p.dir = path.Join(p.dir, strings.ReplaceAll(name[:min(len(name), maxFolderName)], "+", "_"))
	}
	w.partitions = append(w.partitions, p)
	return nil
}

func partitionText(t types.Type, value types.Value) string {
	switch text := codec.Format(t, value, utc); {
	case t.Is(types.Bool):
		return map[string]string{"t": "true", "f": "false"}[text]
	case t.Is(types.Timestamptz) && strings.HasSuffix(text, "+00"):
		return strings.Replace(strings.TrimSuffix(text, "+00"), " ", "T", 1) + "Z"
	default:
		return text
	}
}

func (w *Writer) add(p *partition, b *vector.Batch) error {
	if p.buffer != nil && p.buffer.Rows >= groupRows/2 && p.buffer.ChangesDictionary(b) {
		if w.endGroup(p); w.FileRows-p.file.rows < p.file.rows/len(p.file.groups) || p.file.bytes > fileBytes {
			w.endFile(p) // rather than end it with a small row group
		}
	}
	for from := 0; from < b.Rows; {
		if p.file == nil {
			p.file = new(outputFile)
			w.files = append(w.files, p.file)
		}
		if p.buffer == nil {
			p.buffer = w.emptyBuffer()
			if err := w.hold(p.buffer.Size()); err != nil {
				return err
			}
		}
		room, before := min(groupRows, w.FileRows-p.file.rows)-p.buffer.Rows, p.buffer.Size()
		w.cut.Slice(b, from, min(room, b.Rows-from))
		p.buffer.Append(w.cut)
		from += w.cut.Rows
		if err := w.hold(p.buffer.Size() - before); err != nil {
			return err
		}
		if w.cut.Rows == room || p.buffer.Size() > max(before, groupBytes) {
			w.endGroup(p)
		}
		if p.file.rows == w.FileRows || p.file.bytes > fileBytes {
			w.endFile(p)
		}
	}
	return nil
}

func (w *Writer) emptyBuffer() *vector.Batch {
	select {
	case b := <-w.spare:
		b.Clear()
		return b
	default:
		return vector.NewBatch(len(w.stored))
	}
}

func (w *Writer) hold(bytes int64) error {
	w.buffered += bytes
	return w.Pool.Reserve(bytes)
}

// shed ends the largest row groups and files, if those of all partitions take too much together.
func (w *Writer) shed() {
	if w.buffered <= bufferBytes && w.open <= openBytes {
		return
	}
	held := func(p *partition) int {
		if p.buffer == nil {
			return 0
		}
		return p.buffer.Rows
	}
	for _, p := range slices.SortedFunc(slices.Values(w.partitions), func(a, b *partition) int { return held(b) - held(a) }) {
		if w.open > openBytes/2 {
			w.endFile(p)
		} else if w.buffered > bufferBytes/2 {
			w.endGroup(p)
		}
	}
}

func (w *Writer) run(task func() error) {
	w.tasks.Go(func() (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = pgerr.Internal("internal error: %v", cause)
			}
		}()
		return task()
	})
}

func (w *Writer) endGroup(p *partition) {
	if p.buffer == nil {
		return
	}
	rows, size, file, group := p.buffer, p.buffer.Size(), p.file, new(*parquet.Group)
	p.buffer, w.buffered, w.open = nil, w.buffered-size, w.open+size
	file.groups, file.rows, file.bytes = append(file.groups, group), file.rows+rows.Rows, file.bytes+size
	file.encoded.Add(1)
	w.run(func() error {
		defer file.encoded.Done()
		encoded, err := parquet.Encode(w.stored, w.printed(rows))
		if w.numbers == nil { // partitions differ too much in size to share buffers
			select {
			case w.spare <- rows:
			default:
			}
		}
		if w.Pool.Release(size); err != nil {
			return err
		}
		*group = encoded
		return w.Pool.Reserve(int64(encoded.Size()))
	})
}

// printed returns rows with text in the place of the types that Parquet lacks.
func (w *Writer) printed(rows *vector.Batch) *vector.Batch {
	out := &vector.Batch{Columns: slices.Clone(rows.Columns), Rows: rows.Rows}
	for i, position := range w.positions {
		if w.schema.columns[position].storedAsText {
			out.Columns[i] = codec.Printed(w.schema.Fields[position].Type, rows.Columns[i], utc)
		}
	}
	return out
}

func (w *Writer) endFile(p *partition) {
	if w.endGroup(p); p.file == nil {
		return
	}
	file := p.file
	p.file, w.open = nil, w.open-file.bytes
	w.run(func() error {
		file.encoded.Wait()
		var groups []*parquet.Group
		for _, group := range file.groups {
			if *group == nil {
				return nil // its own task has the error
			}
			groups = append(groups, *group)
			defer w.Pool.Release(int64((*group).Size()))
		}
		content, err := parquet.Assemble(w.stored, groups)
		if file.groups = nil; err != nil || w.ctx.Err() != nil {
			return cmp.Or(err, context.Cause(w.ctx))
		}
		name := path.Join(p.dir, "ursusd-"+uuid.NewString()+".parquet")
		add := &fileAction{
			Path: strings.ReplaceAll(name, "%", "%25"), PartitionValues: p.values,
			Modified: time.Now().UnixMilli(), Stats: summarize(w.stored, groups),
		}
		for _, piece := range content {
			add.Size += int64(len(piece))
		}
		file.done = newFile(add, w.Dir)
		return w.Store.Create(w.ctx, path.Join(w.Dir, name), content)
	})
}

// Finish returns the files, in the order of their rows, once all are durable.
func (w *Writer) Finish() (files []*File, err error) {
	for _, p := range w.partitions {
		w.endFile(p)
	}
	if err := w.tasks.Wait(); err != nil {
		return nil, err
	}
	for _, file := range w.files {
		files = append(files, file.done)
	}
	return files, nil
}

// Close stops the work and frees the memory. It deletes no file.
func (w *Writer) Close() {
	w.cancel()
	_ = w.tasks.Wait() // Finish has reported it, or nobody asks
	w.Pool.ReleaseAll()
}
