package inputs

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"runfs/internal/array"
	"runfs/internal/fault"
)

const (
	npyMagic = "\x93NUMPY"
	// maxNPYHeaderBytes is far beyond what an array of numbers needs.
	maxNPYHeaderBytes = 64 << 10
	maxNPYAxes        = 64
)

// npyHeader is what the start of a .npy file says.
type npyHeader struct {
	dtype              array.DType
	shape              []int64
	bigEndian, fortran bool
	length             int64 // in bytes, up to the first value
}

// The header is a Python dictionary, whose keys may come in any order.
var (
	npyDescr   = regexp.MustCompile(`['"]descr['"]\s*:\s*['"]([<>|=]?)(b1|[iu][1248]|f[248])['"]`)
	npyFortran = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	npyShape   = regexp.MustCompile(`['"]shape['"]\s*:\s*\(((?:\s*\d+L?\s*,)*(?:\s*\d+L?)?)\s*\)`)
)

// parseNPYHeader takes the start of a file of that size.
func parseNPYHeader(start []byte, size int64) (h npyHeader, _ error) {
	if len(start) < 12 || !strings.HasPrefix(string(start[:12]), npyMagic) {
		return h, errors.New("it is not in NumPy's format; write it with np.save")
	}
	prefix, length := int64(10), int64(binary.LittleEndian.Uint16(start[8:]))
	switch start[6] {
	case 1:
	case 2, 3:
		prefix, length = 12, int64(binary.LittleEndian.Uint32(start[8:]))
	default:
		return h, fmt.Errorf("it has version %d of NumPy's format, and runfs reads 1 to 3", start[6])
	}
	if h.length = prefix + length; h.length > int64(len(start)) {
		return h, errors.New("its header is cut short, or is too long for an array of numbers")
	}
	text := string(start[prefix:h.length])
	descr, order, shape := npyDescr.FindStringSubmatch(text), npyFortran.FindStringSubmatch(text), npyShape.FindStringSubmatch(text)
	switch {
	case order == nil || shape == nil || strings.Count(shape[1], ",") > maxNPYAxes:
		return h, errors.New("its header is damaged")
	case descr == nil:
		return h, errors.New("it holds neither booleans, integers nor floats of up to 8 bytes")
	}
	h.dtype = array.DType{Kind: array.Kind(descr[2][0]), Size: int(descr[2][1] - '0')}
	h.bigEndian, h.fortran = descr[1] == ">", order[1] == "True"
	for _, digits := range strings.FieldsFunc(shape[1], func(r rune) bool { return r < '0' || r > '9' }) {
		extent, err := strconv.ParseInt(digits, 10, 64)
		if err != nil {
			return h, errors.New("its header is damaged")
		}
		h.shape = append(h.shape, extent)
	}
	if array.CheckSize(h.dtype, h.shape) != nil || array.Count(h.shape)*int64(h.dtype.Size) > size-h.length {
		return h, fmt.Errorf("it is cut short: %d bytes cannot hold an array of %v with the shape %v", size, h.dtype, h.shape)
	}
	return h, nil
}

// NPY is the array of real numbers in a .npy file. It reads only the header. A file that is no such array is fault.ErrInvalid.
func (file File) NPY(ctx context.Context) (array.Array, error) {
	reader, err := file.open()
	if err != nil {
		return nil, err
	}
	start := make([]byte, min(file.Info.Size, maxNPYHeaderBytes))
	if err := readFull(ctx, reader, start, 0); err != nil {
		return nil, err
	}
	h, err := parseNPYHeader(start, file.Info.Size)
	if err != nil {
		return nil, fault.New(fault.ErrInvalid, "%s: %w", file.Location, err)
	}
	return h.array(reader), nil
}

func (h npyHeader) array(reader contextReader) array.Array {
	if !h.fortran {
		return npyValues{h, reader}
	}
	h.shape = slices.Clone(h.shape)
	slices.Reverse(h.shape)
	return array.Transpose(npyValues{h, reader})
}

// contextReader is what is needed of a store.File.
type contextReader interface {
	ReadAtContext(ctx context.Context, p []byte, offset int64) (int, error)
}

// npyValues is the elements in the order in which they are stored.
type npyValues struct {
	npyHeader
	reader contextReader
}

func (a npyValues) DType() array.DType { return a.dtype }
func (a npyValues) Shape() []int64     { return a.shape }

func (a npyValues) Read(ctx context.Context, first int64, dst []byte) error {
	if err := readFull(ctx, a.reader, dst, a.length+first*int64(a.dtype.Size)); err != nil {
		return err
	}
	if a.bigEndian {
		for element := range slices.Chunk(dst, a.dtype.Size) {
			slices.Reverse(element)
		}
	}
	return nil
}

func readFull(ctx context.Context, reader contextReader, dst []byte, offset int64) error {
	if err := ctx.Err(); err != nil || len(dst) == 0 {
		return err
	}
	if n, err := reader.ReadAtContext(ctx, dst, offset); n < len(dst) {
		return fault.Unreadable(err)
	}
	return nil
}
