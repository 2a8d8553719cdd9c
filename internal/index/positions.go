package index

import (
	"math/bits"
	"slices"
	"sort"
)

// positions is an ascending set of positions in a train.
type positions interface {
	at(i int64) int64
	// from fills dst with those from number i on.
	from(i int64, dst []int64)
	// before is how many of them lie before a position, which is one of them.
	before(position int64) int64
	weight() int64
}

type listed []int64

func (l listed) at(i int64) int64          { return l[i] }
func (l listed) from(i int64, dst []int64) { copy(dst, l[i:]) }
func (l listed) weight() int64             { return 8 * int64(cap(l)) }

func (l listed) before(position int64) int64 {
	i, _ := slices.BinarySearch(l, position)
	return int64(i)
}

// Bits is a boolean for each of many entries.
type Bits []uint64

// NewBits is n that are false.
func NewBits(n int64) Bits { return make(Bits, (n+63)/64) }

// Or makes one true if bit is 1. With no branch, it is quick for values at random.
func (b Bits) Or(i int64, bit uint64) { b[i>>6] |= bit << (i & 63) }

func (b Bits) bit(i int64) uint64 { return b[i>>6] >> (i & 63) & 1 }

// Has reports whether one is true.
func (b Bits) Has(i int64) bool { return b.bit(i) == 1 }

// blockWords is how many words of a bitmap share one count.
const blockWords = 16

// bitmap is the positions of the bits that are true.
type bitmap struct {
	words  Bits
	counts []int64 // of those before each block
}

func newBitmap(words Bits) (_ *bitmap, count int64) {
	b := &bitmap{words, make([]int64, (len(words)+blockWords-1)/blockWords)}
	for i, word := range words {
		if i%blockWords == 0 {
			b.counts[i/blockWords] = count
		}
		count += int64(bits.OnesCount64(word))
	}
	return b, count
}

func (b *bitmap) weight() int64 { return int64(48 + 8*(len(b.words)+len(b.counts))) }

func (b *bitmap) at(i int64) int64 {
	block := sort.Search(len(b.counts), func(k int) bool { return b.counts[k] > i }) - 1
	at, left := block*blockWords, int(i-b.counts[block])
	for ; bits.OnesCount64(b.words[at]) <= left; at++ {
		left -= bits.OnesCount64(b.words[at])
	}
	word := b.words[at]
	for range left {
		word &= word - 1
	}
	return int64(64*at + bits.TrailingZeros64(word))
}

func (b *bitmap) from(i int64, dst []int64) {
	first := b.at(i)
	at, word := first>>6, b.words[first>>6]&^(1<<(first&63)-1)
	for k := range dst {
		for word == 0 {
			at++
			word = b.words[at]
		}
		dst[k], word = 64*at+int64(bits.TrailingZeros64(word)), word&(word-1)
	}
}

func (b *bitmap) before(position int64) int64 {
	at := position >> 6
	count := bits.OnesCount64(b.words[at] & (1<<(position&63) - 1))
	for _, word := range b.words[at-at%blockWords : at] {
		count += bits.OnesCount64(word)
	}
	return b.counts[at/blockWords] + int64(count)
}
