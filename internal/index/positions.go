package index

import (
	"math/bits"
	"slices"
	"sort"
)

// positions is an ascending set of positions in a train.
type positions interface {
	at(i int64) int64
	// before is how many of them lie before a position, which is one of them.
	before(position int64) int64
	weight() int64
}

type listed []int64

func (l listed) at(i int64) int64 { return l[i] }
func (l listed) weight() int64    { return 8 * int64(cap(l)) }

func (l listed) before(position int64) int64 {
	i, _ := slices.BinarySearch(l, position)
	return int64(i)
}

// Bits is a boolean for each of many entries.
type Bits []uint64

// NewBits is n that are false.
func NewBits(n int64) Bits { return make(Bits, (n+63)/64) }

// Set makes one true.
func (b Bits) Set(i int64) { b[i>>6] |= 1 << (i & 63) }

// Has reports whether one is true.
func (b Bits) Has(i int64) bool { return b[i>>6]>>(i&63)&1 == 1 }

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

func (b *bitmap) before(position int64) int64 {
	at := position >> 6
	count := bits.OnesCount64(b.words[at] & (1<<(position&63) - 1))
	for _, word := range b.words[at-at%blockWords : at] {
		count += bits.OnesCount64(word)
	}
	return b.counts[at/blockWords] + int64(count)
}
