package filter

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"
)

// Positions of scale-offset's parameters.
const (
	scaleMethod = iota
	scaleFactor
	scaleCount
	scaleClass
	scaleSize
	scaleSigned
	scaleBigEndian
	scaleHasFill
	scaleFill
	scaleParamCount = 20
)

const (
	methodDecimal  = 0
	methodExponent = 1
	methodInteger  = 2

	classInteger = 0
	classFloat   = 1

	scaleHeaderSize = 21
)

func checkScaleOffset(params []uint32) error {
	if len(params) > scaleMethod && params[scaleMethod] == methodExponent {
		return fmt.Errorf("the E-scale method: %w", ErrUnsupported) // nor has libhdf5 ever had it
	}
	return nil
}

func validScaleParams(params []uint32) bool {
	if len(params) != scaleParamCount || params[scaleBigEndian] > 1 {
		return false
	}
	method, size := params[scaleMethod], params[scaleSize]
	switch params[scaleClass] {
	case classInteger:
		return method == methodInteger && slices.Contains([]uint32{1, 2, 4, 8}, size) &&
			int32(params[scaleFactor]) <= int32(8*size)
	case classFloat:
		return method == methodDecimal && (size == 4 || size == 8)
	}
	return false
}

func decodeScaleOffset(w *workspace, params []uint32, src []byte) ([]byte, error) {
	if !validScaleParams(params) {
		return nil, fmt.Errorf("invalid parameters %v", params)
	}
	size, count := params[scaleSize], uint64(params[scaleCount])
	if params[scaleClass] == classInteger && params[scaleFactor] == 8*size {
		return src, nil
	}
	if len(src) < scaleHeaderSize {
		return nil, errTruncated
	}
	width := binary.LittleEndian.Uint32(src)
	if width > 8*size {
		return nil, fmt.Errorf("%d bits for each element of %d bytes", width, size)
	}
	var minimum [8]byte
	copy(minimum[:], src[5:5+min(src[4], 8)])
	packed := src[scaleHeaderSize:]
	if count*uint64(width) > 8*uint64(len(packed)) {
		return nil, errTruncated
	}
	out, err := w.output(count * uint64(size))
	if err != nil {
		return nil, err
	}
	if width == 8*size {
		copyFullWidth(out, packed, int(size), params[scaleBigEndian] == 1)
	} else {
		unpackScaled(out, packed, params, uint(width), binary.LittleEndian.Uint64(minimum[:]))
	}
	return out, nil
}

// copyFullWidth handles elements that could not be narrowed, which are stored little-endian.
func copyFullWidth(out, src []byte, size int, bigEndian bool) {
	copy(out, src)
	for ; bigEndian && len(out) > 0; out = out[size:] {
		slices.Reverse(out[:size])
	}
}

func unpackScaled(out, packed []byte, params []uint32, width uint, minimum uint64) {
	var (
		r         = bitReader{data: packed}
		size      = int(params[scaleSize])
		bigEndian = params[scaleBigEndian] == 1
		integer   = params[scaleClass] == classInteger
		hasFill   = params[scaleHasFill] == 1
		fill      = uint64(params[scaleFill]) | uint64(params[scaleFill+1])<<32
		divisor   float64
	)
	if !integer {
		divisor = powerOfTen(int32(params[scaleFactor]))
	}
	// Floats are worked in their own precision. The conversions round the
	// quotient, which forbids the compiler to fuse it with the sum.
	for ; len(out) > 0; out = out[size:] {
		v := r.read(width)
		switch {
		case hasFill && v == 1<<width-1:
			v = fill
		case integer:
			v += minimum
		case size == 4:
			quotient := float32(float32(int32(v)) / float32(divisor))
			v = uint64(math.Float32bits(quotient + math.Float32frombits(uint32(minimum))))
		default:
			quotient := float64(float64(int64(v)) / divisor)
			v = math.Float64bits(quotient + math.Float64frombits(minimum))
		}
		putUint(out[:size], v, bigEndian)
	}
}

// powerOfTen returns what glibc's pow does. That is the nearest float64, which
// math.Pow and math.Pow10 often miss, but for two powers that are all but ties.
func powerOfTen(exponent int32) float64 {
	var text [16]byte
	// The only error is overflow, and then infinity is the right answer.
	power, _ := strconv.ParseFloat(string(strconv.AppendInt(append(text[:0], "1e"...), int64(exponent), 10)), 64)
	if exponent == 23 || exponent == 210 {
		return math.Nextafter(power, math.Inf(1))
	}
	return power
}
