// Package cbf makes miniCBF files: a PILATUS_1.2 header, and one image of int32 in byte-offset coding.
package cbf

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"

	"runfs/internal/array"
	"runfs/internal/fault"
)

// PixelBytes is the size of a difference in its 32-bit form. Writing each so fixes the size of the file.
const PixelBytes = 7

// MaxPixels keeps the coded size in the 32 bits that readers hold it in.
const MaxPixels = math.MaxInt32 / PixelBytes

// Code fills dst with the coding of the last len(dst)/PixelBytes of pixels.
// If pixels has one more, that is the one before them; if not, they start an image.
func Code(dst []byte, pixels []int32) error {
	var previous int32
	if len(pixels)*PixelBytes > len(dst) {
		previous, pixels = pixels[0], pixels[1:]
	}
	for _, pixel := range pixels {
		difference := pixel - previous // wraps round, as it does in readers
		if difference == math.MinInt32 {
			return fault.New(fault.ErrRange, "a CBF cannot hold a step of 2³¹, from %d to %d", previous, pixel)
		}
		dst[0], dst[1], dst[2] = 0x80, 0x00, 0x80 // "not 8 bits", "not 16 bits"
		binary.LittleEndian.PutUint32(dst[3:], uint32(difference))
		dst, previous = dst[PixelBytes:], pixel
	}
	return nil
}

// largestPixel is the largest value that an image of that type can have in a CBF.
func largestPixel(t array.DType) float64 {
	switch {
	case t.Kind == array.Float || t.Size >= 4:
		return math.MaxInt32
	case t.Kind == array.Int:
		return float64(int(1)<<(8*t.Size-1) - 1)
	case t.Size == 2:
		return math.MaxUint16 - 1
	}
	return math.MaxUint8
}

// paddingBytes of zeros follow the image, as in a detector's own files.
const paddingBytes = 4095

// Frame is what stands before and after the coded pixels. Header is from Header.Text, and may be empty.
func Frame(header string, height, width int64) (before, after []byte) {
	text := fmt.Sprintf(`###CBF: VERSION 1.5, written by runfs

data_frame

%s_array_data.data
;
--CIF-BINARY-FORMAT-SECTION--
Content-Type: application/octet-stream;
     conversions="x-CBF_BYTE_OFFSET"
Content-Transfer-Encoding: BINARY
X-Binary-Size: %d
X-Binary-ID: 1
X-Binary-Element-Type: "signed 32-bit integer"
X-Binary-Element-Byte-Order: LITTLE_ENDIAN
X-Binary-Number-of-Elements: %d
X-Binary-Size-Fastest-Dimension: %d
X-Binary-Size-Second-Dimension: %d
X-Binary-Size-Padding: %d

`, header, PixelBytes*height*width, height*width, width, height, paddingBytes)
	return []byte(strings.ReplaceAll(text, "\n", "\r\n") + "\x0c\x1a\x04\xd5"),
		append(make([]byte, paddingBytes), "\r\n--CIF-BINARY-FORMAT-SECTION----\r\n;\r\n\r\n"...)
}
