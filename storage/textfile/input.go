package textfile

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ursusd/ursusd/internal/codec"
	"github.com/ursusd/ursusd/internal/nested"
	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/internal/simd"
	"github.com/ursusd/ursusd/storage"
)

// Input is a file, seen as UTF-8 text. Offsets count the bytes of that text.
type Input struct {
	storage.Object
	// Encoding is nil for UTF-8. A byte-order mark overrides it.
	Encoding encoding.Encoding
}

// stream is an Input being read.
type stream struct {
	io.Reader
	file *io.SectionReader
	// direct says that the text is the file's own bytes, so that any part can be read alone.
	direct bool
}

const (
	gzipMagic = "\x1f\x8b"
	zstdMagic = "\x28\xb5\x2f\xfd"
	// zstdSkipMagic begins what the parallel compressor writes.
	zstdSkipMagic = "\x50\x2a\x4d\x18"
)

func (in Input) open() (*stream, error) {
	s := &stream{file: io.NewSectionReader(in.Object, 0, in.Size())}
	var magic [4]byte
	_, err := s.file.ReadAt(magic[:], 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	// A compressed file is read in large pieces, since each may be a request.
	buffered := func() io.Reader { return bufio.NewReaderSize(s.file, int(min(in.Size()/16, 1<<20))) }
	switch s.Reader, err = s.file, nil; {
	case string(magic[:2]) == gzipMagic:
		s.Reader, err = gzip.NewReader(buffered())
	case string(magic[:]) == zstdMagic || string(magic[:]) == zstdSkipMagic:
		s.Reader, err = zstd.NewReader(buffered(), zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(false)) // so it needs no closing
	case in.Encoding == nil && magic[0] < 0xef: // no byte-order mark begins so
		s.direct = true
		return s, nil
	}
	var decoder transform.Transformer = transform.Nop
	if in.Encoding != nil {
		decoder = in.Encoding.NewDecoder()
	}
	s.Reader = transform.NewReader(bufio.NewReaderSize(s.Reader, 256<<10), unicode.BOMOverride(decoder))
	return s, in.describe(err)
}

// Reader returns the text.
func (in Input) Reader() (io.Reader, error) {
	s, err := in.open()
	return readerFunc(func(p []byte) (int, error) {
		n, err := s.Read(p)
		if errors.Is(err, io.EOF) {
			return n, err
		}
		return n, in.describe(err)
	}), err
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func (in Input) describe(err error) error {
	if known := new(pgerr.Error); err == nil || errors.As(err, &known) || errors.Is(err, context.Canceled) {
		return err
	}
	return pgerr.New(pgerr.DataCorrupted, "cannot decompress file %q: %v", in.Name(), err).
		WithHint("The file may be truncated, damaged or still being written.")
}

// fill appends to text until it has size bytes, or the stream ends. Unlike
// io.ReadFull, it tells that end from a truncated archive's.
func (in Input) fill(s *stream, text []byte, size int) (_ []byte, ended bool, err error) {
	for text = grown(text, max(size, len(text)))[:len(text)]; len(text) < size && err == nil; {
		var n int
		n, err = s.Read(text[len(text):size])
		text = text[:len(text)+n]
	}
	if errors.Is(err, io.EOF) {
		return text, true, nil
	}
	return text, false, in.describe(err)
}

// Head returns the first size bytes of the text, and reports whether they are all of it.
func (in Input) Head(size int) (text []byte, whole bool, err error) {
	s, err := in.open()
	if err != nil {
		return nil, false, err
	} else if s.direct {
		size = min(size, int(in.Size())+1)
	}
	return in.fill(s, nil, size)
}

// Locate gives a fault, in a block that begins at the given offset, its file and line. Other errors stay as they are.
func (in Input) Locate(err error, base int64) error {
	var fault *Fault
	if !errors.As(err, &fault) {
		return err
	}
	s, err := in.open()
	if err != nil {
		return err
	}
	var feeds, returns int64
	var text []byte
	for left, ended := base+int64(fault.Offset), false; left > 0 && !ended; left -= int64(len(text)) {
		if text, ended, err = in.fill(s, text[:0], int(min(left, 1<<20))); err != nil {
			return err
		}
		feeds, returns = feeds+int64(bytes.Count(text, []byte{'\n'})), returns+int64(bytes.Count(text, []byte{'\r'}))
	}
	if feeds == 0 {
		feeds = returns
	}
	return fault.at(in.Name(), feeds+1)
}

// CheckText returns a *Fault unless text is UTF-8 with no zero byte.
func CheckText(text []byte) error {
	if len(text) == 0 {
		return nil
	} else if least, _ := simd.MinMax(simd.Cast[int8](text)); least > 0 {
		return nil
	}
	err := codec.CheckEncoding(nested.View(text))
	if err == nil {
		return nil
	}
	offset := 0
	for r, size := utf8.DecodeRune(text); r != 0 && (r != utf8.RuneError || size > 1); r, size = utf8.DecodeRune(text[offset:]) {
		offset += size
	}
	return &Fault{Offset: offset, Report: pgerr.From(err).WithHint(
		"Name the file's encoding in the option encoding, such as 'windows-1252' or 'utf-16le', or save it as UTF-8.")}
}

// maxRecord bounds the memory that text with no end of record can take.
func maxRecord() int { return min(256<<20, nested.MaxSize) }

// cutter reads a stream as blocks. The same text and size always give the same blocks.
type cutter struct {
	Input
	stream *stream
	syntax Syntax
	size   int
	// offset is that of rest, the start of the next block.
	offset int64
	rest   []byte
	ended  bool
}

func (in Input) cutter(survey *Survey, size int) (*cutter, error) {
	offset := survey.Start
	s, err := in.open()
	if err != nil {
		return nil, err
	} else if s.direct {
		_, err = s.file.Seek(offset, io.SeekStart)
	} else {
		_, err = io.CopyN(io.Discard, s, offset)
	}
	if survey.End != nil {
		s.Reader = io.LimitReader(s.Reader, *survey.End-offset)
	}
	return &cutter{Input: in, stream: s, syntax: survey.Syntax, size: size, offset: offset}, in.describe(err)
}

// next returns a block in buffer's memory. It is empty after the last.
func (c *cutter) next(buffer []byte) (text []byte, err error) {
	text, length := append(buffer[:0], c.rest...), 0
	for size := len(text) + c.size; length == 0; size *= 2 {
		if len(text) > maxRecord() {
			return nil, c.Locate(&Fault{Report: pgerr.New(pgerr.ProgramLimitExceeded, "the record is longer than %d MB", maxRecord()>>20).
				WithHint("A quote may have been left open.")}, c.offset)
		} else if c.stream.direct {
			size = min(size, int(c.Size()-c.offset)+1)
		}
		if !c.ended {
			if text, c.ended, err = c.fill(c.stream, text, size); err != nil {
				return nil, err
			}
		}
		if length = len(text); c.ended {
			break
		}
		length = c.syntax.Cut(text)
	}
	c.rest, c.offset = append(c.rest[:0], text[length:]...), c.offset+int64(length)
	return text[:length], nil
}
