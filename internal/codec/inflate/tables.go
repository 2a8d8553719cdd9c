package inflate

import (
	"math/bits"
	"sync"
)

// An entry says what the next bits of the stream mean.
//
//	              31..16          15 14  13..8          7..0
//	literals      one or two       0  0  how many       bits to take
//	match part    base value       1  0  code's length  bits to take, with the extra ones
//	subtable      its start        1  1  index's width  0
//	end, invalid  0, 1             1  1  0              bits to take
type entry uint32

const (
	notLiteral entry = 1 << 15
	special    entry = 1 << 14

	oneLiteral entry = 1 << 8
	endOfBlock       = notLiteral | special
	invalid          = notLiteral | special | 1<<16
)

func (e entry) width() uint   { return uint(e & 63) }
func (e entry) value() int    { return int(e >> 16) }
func (e entry) literals() int { return int(e >> 8 & 3) }

// number returns the length or distance that starts at the lowest bit of stream.
func (e entry) number(stream uint64) int {
	return e.value() + int(stream&(1<<(e&63)-1)>>(e>>8&63))
}

// withCode completes a symbol's entry with the length of its code.
func (e entry) withCode(length int) entry {
	if e&(notLiteral|special) == notLiteral {
		return e + entry(length<<8+length)
	}
	return e + entry(length)
}

const (
	maxCodeLength   = 15
	literalSymbols  = 288
	distanceSymbols = 32

	// The widths of the first lookups. Longer codes go on to a subtable. The assembly
	// needs five lookups of literals to fit in 64 bits, and takes a byte for a distance.
	literalBits  = 11
	distanceBits = 8
	lengthBits   = 7 // for the code in which code lengths are written, which needs no more

	// A complete code puts at least two symbols in each subtable.
	literalEntries  = 1<<literalBits + literalSymbols/2<<(maxCodeLength-literalBits)
	distanceEntries = 1<<distanceBits + distanceSymbols/2<<(maxCodeLength-distanceBits)
)

type tables struct {
	literals  [literalEntries]entry
	distances [distanceEntries]entry
}

func (t *tables) literal(stream uint64) entry {
	return follow(t.literals[:], t.literals[stream&(1<<literalBits-1)], stream>>literalBits)
}

func (t *tables) distance(stream uint64) entry {
	return follow(t.distances[:], t.distances[stream&(1<<distanceBits-1)], stream>>distanceBits)
}

// follow looks in e's subtable, if it has one.
func follow(table []entry, e entry, stream uint64) entry {
	if e&special == 0 || e>>8&63 == 0 {
		return e
	}
	return table[e.value()+int(stream&(1<<(e>>8&63)-1))]
}

// Each symbol's entry, but for its code.
var literalMeanings, distanceMeanings = meanings()

func meanings() (literals [literalSymbols]entry, distances [distanceSymbols]entry) {
	for i := range 256 {
		literals[i] = entry(i)<<16 | oneLiteral
	}
	// Ranges follow each other, and double in size after every few.
	ranges := func(entries []entry, base, few int) {
		for i := range entries {
			extra := max(0, i/few-1)
			entries[i] = entry(base)<<16 | notLiteral | entry(extra)
			base += 1 << extra
		}
	}
	ranges(literals[257:285], 3, 4)
	ranges(distances[:30], 1, 2)
	literals[256], literals[285] = endOfBlock, maxMatch<<16|notLiteral
	literals[286], literals[287], distances[30], distances[31] = invalid, invalid, invalid, invalid
	return literals, distances
}

var fixedTables = sync.OnceValue(func() *tables {
	var lengths [literalSymbols + distanceSymbols]byte
	start := 0
	for _, run := range [][2]int{{144, 8}, {256, 9}, {280, 7}, {literalSymbols, 8}, {len(lengths), 5}} {
		for ; start < run[0]; start++ {
			lengths[start] = byte(run[1])
		}
	}
	t := new(tables)
	new(builder).buildBoth(t, lengths[:literalSymbols], lengths[literalSymbols:])
	return t
})

// A builder turns code lengths into a table.
type builder struct {
	// Symbols are sorted by the length of their code. Those of length n start at first[n].
	first   [maxCodeLength + 2]int
	entries [literalSymbols]entry
	codes   [literalSymbols]uint16 // as they come in the stream, first bit lowest
}

func (b *builder) buildBoth(t *tables, literalLengths, distanceLengths []byte) bool {
	return b.build(t.literals[:], literalBits, literalLengths, literalMeanings[:], true) &&
		b.build(t.distances[:], distanceBits, distanceLengths, distanceMeanings[:], false)
}

// build reports whether the lengths make a valid code.
func (b *builder) build(table []entry, width int, lengths []byte, meanings []entry, pairs bool) bool {
	longest, ok := b.sort(lengths, meanings)
	if !ok {
		return false
	}
	// A table that is right for codes up to one length is doubled, and given those of the next.
	table[0] = invalid
	for length := 1; length <= width; length++ {
		half := 1 << (length - 1)
		copy(table[half:], table[:half])
		for i := b.first[length]; i < b.first[length+1]; i++ {
			table[b.codes[i]] = b.entries[i]
		}
		if pairs {
			b.addPairs(table, length)
		}
	}
	if longest > width {
		b.addSubtables(table, width, longest)
	}
	return true
}

// sort gives each symbol its code. Like zlib, it accepts a code that leaves
// room unused only if that has no symbol, or one with a single bit.
func (b *builder) sort(lengths []byte, meanings []entry) (longest int, ok bool) {
	var counts, slots, codes [maxCodeLength + 1]int
	for _, length := range lengths {
		counts[length&15]++
	}
	code := 0
	for length := 1; length <= maxCodeLength; length++ {
		code <<= 1
		slots[length], codes[length] = b.first[length], code
		b.first[length+1] = b.first[length] + counts[length]
		code += counts[length]
		if counts[length] > 0 {
			longest = length
		}
	}
	if code > 1<<maxCodeLength || code < 1<<maxCodeLength && longest > 1 {
		return 0, false
	}
	for symbol, length := range lengths {
		if length &= 15; length > 0 {
			b.entries[slots[length]] = meanings[symbol].withCode(int(length))
			b.codes[slots[length]] = bits.Reverse16(uint16(codes[length] << (16 - length)))
			slots[length]++
			codes[length]++
		}
	}
	return longest, true
}

// addPairs enters every two literals whose codes together have the given length.
// Among the symbols of one length, literals come first.
func (b *builder) addPairs(table []entry, total int) {
	for length := 1; length < total; length++ {
		from, to := b.first[total-length], b.first[total-length+1]
		for i := b.first[length]; from < to && i < b.first[length+1] && b.entries[i]&notLiteral == 0; i++ {
			for j := from; j < to && b.entries[j]&notLiteral == 0; j++ {
				second := b.entries[j]
				table[b.codes[i]|b.codes[j]<<(length&15)] = b.entries[i] + second>>16<<24 + second&0xffff
			}
		}
	}
}

// addSubtables relies on codes that start alike being neighbours.
func (b *builder) addSubtables(table []entry, width, longest int) {
	size := 1 << (longest - width)
	start, prefix := 1<<width-size, -1
	for length := width + 1; length <= longest; length++ {
		for i := b.first[length]; i < b.first[length+1]; i++ {
			code := int(b.codes[i])
			if code&(1<<width-1) != prefix {
				start, prefix = start+size, code&(1<<width-1)
				table[prefix] = entry(start)<<16 | notLiteral | special | entry(longest-width)<<8
			}
			for j := code >> width; j < size; j += 1 << (length - width) {
				table[start+j] = b.entries[i]
			}
		}
	}
}
