package keys

import (
	"github.com/ursusd/ursusd/internal/memory"
	"github.com/ursusd/ursusd/internal/vector"
)

// slot holds a hash in halves, which spares the padding after the id.
type slot struct {
	low, high uint32
	id        uint32 // plus 1; 0 marks an empty slot
}

const (
	slotBytes = 12
	// cachedSlots is about how many stay in a core's own cache.
	cachedSlots = 1 << 16
)

func (s *slot) hash() uint64 { return uint64(s.low) | uint64(s.high)<<32 }

// slotTable maps 64-bit hashes to ids by linear probing.
type slotTable struct {
	slots []slot
	shift uint
	open  []uint32
}

func (t *slotTable) size() int64 { return slotBytes * int64(cap(t.slots)) }

func (t *slotTable) holds(keys int) bool { return keys <= len(t.slots)/8*5 }

// resize makes 2^log2 slots, with or without the present entries.
func (t *slotTable) resize(log2 int, keep bool) {
	old := t.slots
	if !keep && len(old) >= 1<<log2 {
		clear(old)
		return
	}
	t.slots, t.shift = memory.Slice[slot](1<<log2), uint(64-log2)
	if !keep {
		return
	}
	for i := range old {
		if s := &old[i]; s.id != 0 {
			t.find(s.hash(), s.id-1)
		}
	}
}

// find returns the id of hash, after entering it with the given one if it is absent.
func (t *slotTable) find(hash uint64, id uint32) uint32 {
	for at := hash >> (t.shift & 63); ; at = (at + 1) & uint64(len(t.slots)-1) {
		s := &t.slots[at]
		if s.id == 0 {
			*s = slot{uint32(hash), uint32(hash >> 32), id + 1}
		} else if s.hash() != hash {
			continue
		}
		return s.id - 1
	}
}

// insert sets the id of each hash, numbering new ones from next, and appends their rows to fresh.
func (t *slotTable) insert(ids []uint32, hashes []uint64, next uint32, fresh []uint32) []uint32 {
	// Most keys are in their first slot, or repeat the row before. Finding those takes no branch, so cache misses overlap.
	t.open = vector.Sized(t.open, len(hashes))
	open, slots, shift, kept, repeats, previous := t.open, t.slots, t.shift&63, 0, uint64(0), ^hashes[0]
	for i, hash := range hashes {
		s := &slots[hash>>shift]
		missed, repeated := vector.Bit(s.hash() != hash)|vector.Bit(s.id == 0), vector.Bit(hash == previous)
		ids[i], open[kept], previous = s.id-1, uint32(i), hash
		kept, repeats = kept+int(missed&^repeated), repeats|missed&repeated
	}
	for _, i := range open[:kept] {
		if ids[i] = t.find(hashes[i], next); ids[i] == next {
			next++
			fresh = append(fresh, i)
		}
	}
	for i, last := 1, ids[0]; i < len(hashes) && repeats != 0; i++ {
		id := ids[i]
		last = id ^ (id^last)&-uint32(vector.Bit(hashes[i] == hashes[i-1]))
		ids[i] = last
	}
	return fresh
}

// peek returns the id of hash, or NoRow.
func (t *slotTable) peek(hash uint64) uint32 {
	for at := hash >> (t.shift & 63); ; at = (at + 1) & uint64(len(t.slots)-1) {
		if s := &t.slots[at]; s.id == 0 || s.hash() == hash {
			return s.id - 1
		}
	}
}
