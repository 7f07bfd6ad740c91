package textfile

import (
	"context"
	"slices"
	"sync"
)

// index is where the blocks of a version of a file lie, as far as any scan has got. It is safe for concurrent use.
type index struct {
	mu     sync.Mutex
	blocks []extent
	ended  bool
	direct bool
}

type extent struct {
	offset int64
	size   int
	rows   int // -1 until counted
}

// count returns the number of blocks, or -1 if that is not known yet.
func (x *index) count() int {
	x.mu.Lock()
	defer x.mu.Unlock()
	if !x.ended {
		return -1
	}
	return len(x.blocks)
}

// find returns a block's extent. Without ok it has not been cut.
func (x *index) find(number int) (e extent, direct, ok bool) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if number >= len(x.blocks) {
		return extent{rows: -1}, true, x.ended
	}
	return x.blocks[number], x.direct, true
}

func (x *index) rows(number int) int {
	e, _, _ := x.find(number)
	return e.rows
}

func (x *index) setRows(number, rows int) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.blocks[number].rows = rows
}

func (x *index) add(number int, offset int64, size int, c *cutter) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if number == len(x.blocks) && size > 0 {
		x.blocks = append(x.blocks, extent{offset, size, -1})
	}
	x.direct, x.ended = c.stream.direct, x.ended || c.ended
}

// scan is one pass over a file. Its workers ask for blocks nearly in order.
type scan struct {
	*File
	ctx   context.Context
	index *index

	// mu is never held while rows are passed on, which can wait for a client.
	mu     sync.Mutex
	cutter *cutter
	next   int
	// passed holds the blocks that were cut on the way to a later one.
	passed map[int][]byte
	err    error
}

// maxPassed is more blocks than workers get ahead of each other.
const maxPassed = 32

// text returns a block, in buffer's memory if it can. It is empty past the last.
func (s *scan) text(number int, buffer []byte) (text []byte, offset int64, err error) {
	e, direct, known := s.index.find(number)
	if known && direct {
		if text = grown(buffer[:0], e.size); e.size > 0 {
			_, err = s.ReadAt(text, e.offset)
		}
		return text, e.offset, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	text, err = s.advance(number, buffer)
	e, _, _ = s.index.find(number)
	return text, e.offset, err
}

func (s *scan) advance(number int, buffer []byte) (text []byte, err error) {
	if text, ok := s.passed[number]; ok {
		delete(s.passed, number)
		return text, nil
	} else if s.err != nil {
		return nil, s.err
	} else if count := s.index.count(); count >= 0 && number >= count {
		return buffer[:0], nil
	}
	if s.cutter == nil || number < s.next {
		s.next, s.passed = 0, map[int][]byte{}
		s.cutter, s.err = s.Input.cutter(s.Survey, s.blockSize())
	}
	for text = buffer; s.err == nil; s.err = context.Cause(s.ctx) {
		offset := s.cutter.offset
		if text, s.err = s.cutter.next(text); s.err != nil {
			break
		}
		s.index.add(s.next, offset, len(text), s.cutter)
		if s.next++; s.next > number || len(text) == 0 {
			if s.cutter.ended {
				s.cutter = nil
			}
			return text, nil
		} else if number-s.next < maxPassed {
			s.passed[s.next-1] = slices.Clone(text)
		}
		delete(s.passed, s.next-2*maxPassed) // its columns were in the cache
	}
	return nil, s.err
}
