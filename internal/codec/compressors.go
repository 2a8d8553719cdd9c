// Package codec has the plain compressors that HDF5's filters and ADIOS2's operators share.
// The packages below it decode the formats that are made of those.
package codec

import (
	"bytes"
	"compress/bzip2"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"runfs/internal/codec/fault"
)

// An Expander decompresses src into the start of dst, and returns the size.
// But for LZ4, it returns io.ErrShortBuffer if dst is too small.
type Expander func(dst, src []byte) (int, error)

// Exactly fills all of dst or fails.
func (expand Expander) Exactly(dst, src []byte) error {
	n, err := expand(dst[:len(dst):len(dst)], src)
	switch {
	case errors.Is(err, io.ErrShortBuffer):
		return fmt.Errorf("a block decodes to over %d bytes", len(dst))
	case err != nil:
		return err
	case n != len(dst):
		return fmt.Errorf("a block decodes to %d bytes, not %d", n, len(dst))
	}
	return nil
}

// OrCopy is Exactly for formats that store a block as it is if it does not shrink.
func (expand Expander) OrCopy(dst, block []byte) error {
	if len(block) == len(dst) {
		copy(dst, block)
		return nil
	}
	return expand.Exactly(dst, block)
}

// CutBlock splits off a block that follows its 32-bit length.
func CutBlock(src []byte, order binary.ByteOrder) (block, rest []byte, err error) {
	if len(src) < 4 {
		return nil, nil, fault.ErrTruncated
	}
	n, src := order.Uint32(src), src[4:]
	if uint64(n) > uint64(len(src)) {
		return nil, nil, fault.ErrTruncated
	}
	return src[:n], src[n:], nil
}

// Bzip2 reads to the end of the stream, which is where its checksum is verified.
func Bzip2(dst, src []byte) (int, error) {
	r := bzip2.NewReader(bytes.NewReader(src))
	var extra [1]byte
	for n := 0; ; {
		space := dst[n:]
		if len(space) == 0 {
			space = extra[:]
		}
		got, err := r.Read(space)
		switch n += got; {
		case n > len(dst):
			return 0, io.ErrShortBuffer
		case errors.Is(err, io.EOF), errors.Is(err, errBzip2Trailer):
			return n, nil
		case err != nil:
			return 0, err
		}
	}
}

// errBzip2Trailer is for bytes after a whole, verified stream. libhdf5 ignores them.
const errBzip2Trailer = bzip2.StructuralError("bad magic value in continuation file")

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	// The output is the window, so a large one costs nothing.
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true),
		zstd.WithDecoderMaxWindow(1<<32))
})

// Zstd is an Expander.
func Zstd(dst, src []byte) (int, error) {
	decoder, err := zstdDecoder()
	if err != nil {
		return 0, err
	}
	out, err := decoder.DecodeAll(src, dst[:0:len(dst)])
	switch {
	case errors.Is(err, zstd.ErrDecoderSizeExceeded), len(out) > len(dst):
		return 0, io.ErrShortBuffer
	case err != nil && strings.HasPrefix(err.Error(), "output bigger than"):
		return 0, io.ErrShortBuffer // the same for a frame that does not state its size, but with no sentinel
	case err != nil:
		return 0, err
	case len(out) > 0 && &out[0] != &dst[0]:
		copy(dst, out) // the decoder wanted spare room, and moved
	}
	return len(out), nil
}

// LZ4 is an Expander of one block, with no frame.
func LZ4(dst, src []byte) (int, error) { return lz4.UncompressBlock(src, dst) }

// Snappy is an Expander of one block, with no frame.
func Snappy(dst, src []byte) (int, error) {
	n, err := snappy.DecodedLen(src)
	if err != nil {
		return 0, err
	}
	if n > len(dst) {
		return 0, io.ErrShortBuffer
	}
	_, err = snappy.Decode(dst, src)
	return n, err
}
