package filter

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"

	"runfs/internal/codec/shuffle"
)

// Szip is the Rice coding of CCSDS 121.0-B, with a reference interval for each scanline.
const (
	szipBigEndian       = 16 // option bits
	szipNearestNeighbor = 32

	szipMaxBlock      = 64 // pixels
	szipSegment       = 64 // blocks; a run of zero blocks ends with its segment
	szipRestOfSegment = 5  // the run length that stands for the rest of the segment
)

var errSzipRange = errors.New("a pixel is out of range")

type szipDecoder struct {
	bitReader
	blockPixels int
	linePixels  int
	pixelBits   uint
	pixelSize   int  // in bytes
	optionBits  uint // the width of the code that starts each block
	predict     bool
	bigEndian   bool
	previous    uint64 // the last pixel
	block       [szipMaxBlock]uint64
}

func decodeSzip(w *workspace, params []uint32, src []byte) ([]byte, error) {
	d, wordSize, ok := newSzipDecoder(params)
	if !ok {
		return nil, fmt.Errorf("invalid parameters %v", params)
	}
	if len(src) < 4 {
		return nil, errTruncated
	}
	out, err := w.output(uint64(binary.LittleEndian.Uint32(src)))
	if err != nil {
		return nil, err
	}
	if len(out)%wordSize != 0 {
		return nil, fmt.Errorf("%d bytes are not whole pixels of %d", len(out), wordSize)
	}
	d.data = src[4:]
	if wordSize == d.pixelSize {
		return out, d.readLines(out)
	}
	planes := resize(&w.blocks, len(out))
	if err := d.readLines(planes); err != nil {
		return nil, err
	}
	shuffle.UndoBytes(out, planes, wordSize)
	return out, nil
}

// newSzipDecoder also returns the size of the caller's pixels. Those of 32 and
// 64 bits are shuffled, and coded as bytes.
func newSzipDecoder(params []uint32) (d szipDecoder, wordSize int, ok bool) {
	if len(params) != 4 {
		return d, 0, false
	}
	options, block, width, line := params[0], params[1], params[2], params[3]
	if block == 0 || block > szipMaxBlock || block%2 != 0 || line == 0 || line > 1<<24 ||
		width == 0 || width > 32 && width != 64 {
		return d, 0, false
	}
	if width >= 32 {
		wordSize, width = int(width/8), 8
	}
	sizeLog := bits.Len32((width - 1) / 8)
	return szipDecoder{
		blockPixels: int(block),
		linePixels:  int(line),
		pixelBits:   uint(width),
		pixelSize:   1 << sizeLog,
		optionBits:  uint(3 + sizeLog),
		predict:     options&szipNearestNeighbor != 0,
		bigEndian:   options&szipBigEndian != 0,
	}, max(wordSize, 1<<sizeLog), true
}

func (d *szipDecoder) readLines(out []byte) error {
	for len(out) > 0 {
		n := min(len(out), d.linePixels*d.pixelSize)
		if err := d.readLine(out[:n]); err != nil {
			return err
		}
		out = out[n:]
	}
	return nil
}

// readLine fills out with one scanline, and drops the pixels that pad it to whole blocks.
func (d *szipDecoder) readLine(out []byte) error {
	blocks := (d.linePixels + d.blockPixels - 1) / d.blockPixels
	block := d.block[:d.blockPixels]
	var zeroBlocks uint64 // still to come
	for index := 0; len(out) > 0; index++ {
		hasReference := d.predict && index == 0
		if zeroBlocks > 0 {
			clear(block)
			zeroBlocks--
		} else if run := d.readBlock(block, hasReference); run > 0 {
			switch {
			case run == szipRestOfSegment:
				run = uint64(min(blocks-index, szipSegment-index%szipSegment))
			case run > szipRestOfSegment:
				run--
			}
			if run > uint64(blocks-index) {
				return errors.New("a run of zeros passes the end of its scanline")
			}
			zeroBlocks = run - 1
		}
		if d.overrun() {
			return errTruncated
		}
		n := min(len(block), len(out)/d.pixelSize)
		if err := d.putPixels(out, block[:n], hasReference); err != nil {
			return err
		}
		out = out[n*d.pixelSize:]
	}
	return nil
}

// readBlock reads one block. If that starts a run of zero blocks, it returns the run's code.
func (d *szipDecoder) readBlock(block []uint64, hasReference bool) (run uint64) {
	option := uint(d.read(d.optionBits))
	paired := option == 0 && d.read(1) == 1
	coded := block
	if hasReference {
		block[0], coded = d.read(d.pixelBits), block[1:]
	}
	switch {
	case paired:
		d.readPairs(coded)
	case option == 0:
		clear(coded)
		return d.unary() + 1
	case option == 1<<d.optionBits-1:
		for i := range coded {
			coded[i] = d.read(d.pixelBits)
		}
	default:
		lowBits := option - 1
		for i := range coded {
			coded[i] = min(d.unary(), 1<<32) << lowBits
		}
		for i := 0; lowBits > 0 && i < len(coded); i++ {
			coded[i] |= d.read(lowBits)
		}
	}
	return 0
}

// readPairs reads the second extension, which numbers pairs along the diagonals
// of their plane. A reference takes the place of the first pair's first half.
func (d *szipDecoder) readPairs(coded []uint64) {
	for i := 1 - len(coded)%2; i < len(coded); i += 2 {
		second, sum := d.unary(), uint64(0)
		for second > sum {
			sum++
			second -= sum
		}
		if i > 0 {
			coded[i-1] = sum - second
		}
		coded[i] = second
	}
}

func (d *szipDecoder) putPixels(out []byte, block []uint64, hasReference bool) error {
	largest := uint64(1)<<d.pixelBits - 1
	for i, v := range block {
		if v > largest {
			return errSzipRange
		}
		if d.predict && (i > 0 || !hasReference) {
			v = unmapResidual(v, d.previous, largest)
		}
		d.previous = v
		putUint(out[i*d.pixelSize:][:d.pixelSize], v, d.bigEndian)
	}
	return nil
}

// unmapResidual gives the pixel for a code. Codes alternate below and above the
// previous pixel until one side runs out of range, and then count along the other.
func unmapResidual(code, previous, largest uint64) uint64 {
	room := min(previous, largest-previous)
	switch {
	case code <= 2*room:
		return previous + (code>>1 ^ -(code & 1))
	case room == previous:
		return code
	default:
		return largest - code
	}
}
