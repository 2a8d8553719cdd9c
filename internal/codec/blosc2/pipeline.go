package blosc2

import (
	"cmp"
	"crypto/subtle"
	"fmt"

	"runfs/internal/codec/fault"
	"runfs/internal/codec/shuffle"
)

// Blosc2's own filters.
const (
	noFilter        = 0
	byteShuffle     = 1
	bitShuffle      = 2
	delta           = 3
	truncateFloat   = 4
	byteDelta       = 35
	truncateInteger = 36
)

// A pipeline has the filters that a reader must undo, in the order that the writer applied them.
type pipeline struct {
	deltaSize int // of the words that the delta filter, which comes first, worked on; or 0
	stages    [6]stage
	count     int
}

type stage struct {
	id          byte
	elementSize int
}

// parsePipeline takes the element size of the chunk, and that of the frame. They differ from 256 bytes up.
func parsePipeline(ids, settings []byte, elementSize, frameElementSize int) (p pipeline, err error) {
	for i, id := range ids {
		size := elementSize
		switch setting := int(settings[i]); id {
		case noFilter, truncateFloat, truncateInteger:
			continue
		case delta:
			// The library takes its differences from the unfiltered data, and cannot undo them in another order.
			if p.count > 0 || p.deltaSize > 0 {
				return p, fmt.Errorf("delta after another filter: %w", fault.ErrUnsupported)
			}
			p.deltaSize = deltaWordSize(elementSize)
			continue
		case byteShuffle:
			// Releases disagree on what this setting means.
			if setting != 0 && setting != elementSize {
				return p, fmt.Errorf("shuffle with setting %d: %w", setting, fault.ErrUnsupported)
			}
		case bitShuffle:
		case byteDelta:
			size = cmp.Or(setting, frameElementSize)
		default:
			return p, fmt.Errorf("plugin filter %d: %w", id, fault.ErrUnsupported)
		}
		p.stages[p.count] = stage{id, size}
		p.count++
	}
	return p, nil
}

func deltaWordSize(elementSize int) int {
	switch {
	case elementSize%8 == 0:
		return 8
	case elementSize == 2 || elementSize == 4:
		return elementSize
	}
	return 1
}

func (f stage) undo(dst, src []byte, s space) {
	count := len(src) / f.elementSize
	switch f.id {
	case byteShuffle:
		shuffle.UndoBytes(dst, src, f.elementSize)
	case bitShuffle:
		whole := count &^ 7 * f.elementSize
		if whole > 0 {
			shuffle.UndoBits(dst[:whole], src[:whole], s.keep(whole), f.elementSize)
		}
		copy(dst[whole:], src[whole:])
	case byteDelta:
		whole := count * f.elementSize
		for at := 0; at < whole; at += count {
			row, sum := dst[at:at+count], byte(0)
			for i, difference := range src[at : at+count] {
				sum += difference
				row[i] = sum
			}
		}
		copy(dst[whole:], src[whole:])
	}
}

// undoDelta works in place. In the first block, each word was XORed with the one before it.
// In the others, it was XORed with the word at its place in the first block.
func undoDelta(block, first []byte, isFirst bool, wordSize int) {
	block = block[:len(block)-len(block)%wordSize]
	if !isFirst {
		subtle.XORBytes(block, block, first)
		return
	}
	for i := wordSize; i < len(block); i++ {
		block[i] ^= block[i-wordSize]
	}
}
