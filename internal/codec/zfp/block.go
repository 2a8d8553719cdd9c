package zfp

import (
	"math"
	"math/bits"
)

const maxBlockValues = 256

// A word holds a coefficient or a value. The transforms rely on its overflow.
type word interface{ int32 | int64 }

// A blockReader decodes blocks in turn. It leaves a float in its word as bits.
type blockReader[W word] struct {
	bitReader
	Header
	count        int // values in a block
	wordBits     int
	exponentBits int
	end          int // the position at which this block has used all its bits

	coefficients [maxBlockValues]W // in their stored order
	values       [maxBlockValues]W
}

func (b *blockReader[W]) readBlock() {
	start := b.position
	b.end = start + b.maxBits
	switch {
	case !b.float:
		b.readIntegers(b.precision)
	case b.read(1) == 0:
		clear(b.values[:b.count])
	case b.reversible() && b.read(1) == 1:
		// No common exponent served, so the floats' own bits were coded, as sign and magnitude.
		b.readIntegers(b.precision)
		magnitude := W(uint64(1)<<(b.wordBits-1) - 1)
		for i, v := range b.values[:b.count] {
			if v < 0 {
				b.values[i] = v ^ magnitude
			}
		}
	default:
		biased := int(b.read(b.exponentBits))
		exponent := biased - (1<<(b.exponentBits-1) - 1)
		b.readIntegers(min(b.precision, max(0, exponent-b.minExponent+2*b.rank+2)))
		if b.reversible() && biased == 0 {
			clear(b.values[:b.count])
		} else {
			b.scale(exponent)
		}
	}
	b.position = max(b.position, start+b.minBits)
}

// scale turns the integers into floats. The factor is rounded first, as in libzfp, and so can be zero.
func (b *blockReader[W]) scale(exponent int) {
	factor, values := math.Ldexp(1, exponent-b.wordBits+2), b.values[:b.count]
	if b.wide {
		for i, v := range values {
			values[i] = W(math.Float64bits(factor * float64(v)))
		}
		return
	}
	narrow := float32(factor)
	for i, v := range values {
		values[i] = W(math.Float32bits(narrow * float32(v)))
	}
}

func (b *blockReader[W]) readIntegers(planes int) {
	if b.reversible() {
		planes = int(b.read(bits.Len(uint(b.wordBits-1)))) + 1
	}
	if b.position > b.end { // libzfp's count of the bits that remain wraps around
		b.end = math.MaxInt
	}
	b.readPlanes(planes)
	oddBits := uint64(0xaaaaaaaaaaaaaaaa)
	for i, place := range order[b.rank] { // from base -2
		b.values[place] = (b.coefficients[i] ^ W(oddBits)) - W(oddBits)
	}
	for step := b.count / 4; step > 0; step /= 4 {
		if b.reversible() {
			undoDifferences(b.values[:b.count], step)
		} else {
			undoLifting(b.values[:b.count], step)
		}
	}
}

// readPlanes reads the highest bit planes, until the block's bits run out. Each plane has a plain bit
// for each coefficient up to the last that has had a one. For the rest, a bit tells whether
// another one follows, and a run of zeros tells where.
func (b *blockReader[W]) readPlanes(planes int) {
	coefficients := b.coefficients[:b.count]
	clear(coefficients)
	r, end, plain := b.bitReader, b.end, 0
	for plane := b.wordBits - 1; plane >= max(0, b.wordBits-planes) && r.position < end; plane-- {
		bit := W(1) << plane
		for at, n := 0, min(plain, end-r.position); at < n; at += windowBits {
			// Four at a time, with no branch on the bits, which are mostly noise.
			width := min(n-at, windowBits)
			for ones, i := r.read(width), at; i < at+width; ones, i = ones>>4, i+4 {
				four := (*[4]W)(coefficients[i : i+4])
				four[0] |= bit & -W(ones&1)
				four[1] |= bit & -W(ones>>1&1)
				four[2] |= bit & -W(ones>>2&1)
				four[3] |= bit & -W(ones>>3&1)
			}
		}
		for plain < len(coefficients) && r.position < end && r.read(1) == 1 {
			// The one is implied at the last coefficient, and assumed where the bits run out.
			plain += r.zeros(min(len(coefficients)-1-plain, end-r.position))
			coefficients[plain] |= bit
			plain++
		}
	}
	b.position = r.position
}

// undoLifting undoes the lossy transform along the axis whose neighbours are step apart.
func undoLifting[W word](block []W, step int) {
	for base := 0; base < len(block); base += 4 * step {
		for i := base; i < base+step; i++ {
			a, b, c, d := block[i], block[i+step], block[i+2*step], block[i+3*step]
			b += d >> 1
			d -= b >> 1
			b, d = b+d, d-b
			c, a = c+a, a-c
			b, c = b+c, c-b
			d, a = d+a, a-d
			block[i], block[i+step], block[i+2*step], block[i+3*step] = a, b, c, d
		}
	}
}

// undoDifferences does the same for the reversible transform: a value, and differences of order 1 to 3.
func undoDifferences[W word](block []W, step int) {
	for base := 0; base < len(block); base += 4 * step {
		for i := base; i < base+step; i++ {
			a, b, c, d := block[i], block[i+step], block[i+2*step], block[i+3*step]
			block[i+step], block[i+2*step], block[i+3*step] = a+b, a+2*b+c, a+3*(b+c)+d
		}
	}
}
