package filter

import (
	"errors"
	"fmt"
)

// N-bit's parameters are their own count, a flag for data left as it was, the
// number of elements, and then the element's type:
//
//	atomic:   1, size, byte order, precision, offset
//	array:    2, size, type
//	compound: 3, size, member count, (offset, type)...
//	other:    4, size
const (
	nbitUntouched = 1
	nbitCount     = 2
	nbitType      = 3

	nbitAtomic   = 1
	nbitArray    = 2
	nbitCompound = 3
	nbitOther    = 4

	nbitMaxDepth = 64
)

var errNbitType = errors.New("the parameters describe no valid type")

// An nbitLayout is what measureNbit learns of a type.
type nbitLayout struct {
	size uint64   // in bytes, unpacked
	bits uint64   // packed
	rest []uint32 // the parameters after the type
	// After an array of arrays or compounds, libhdf5 loses its place in the
	// parameters, and so packs any member that follows as some other type.
	losesPlace bool
}

func checkNbit(params []uint32) error {
	if len(params) <= nbitType || params[nbitUntouched] != 0 {
		return nil
	}
	if _, err := measureNbit(params[nbitType:], 0); errors.Is(err, ErrUnsupported) {
		return err
	}
	return nil
}

func decodeNbit(w *workspace, params []uint32, src []byte) ([]byte, error) {
	if len(params) < nbitType || uint64(params[0]) != uint64(len(params)) {
		return nil, errNbitType
	}
	if params[nbitUntouched] != 0 {
		return src, nil
	}
	element, err := measureNbit(params[nbitType:], 0)
	if err != nil {
		return nil, err
	}
	count := uint64(params[nbitCount])
	out, err := w.output(count * element.size)
	if err != nil {
		return nil, err
	}
	if count*element.bits > 8*uint64(len(src)) {
		return nil, errTruncated
	}
	clear(out) // padding is not stored
	r := bitReader{data: src}
	for rest := out; len(rest) > 0; rest = rest[element.size:] {
		unpackNbit(rest, &r, params[nbitType:])
	}
	return out, nil
}

// measureNbit validates the type at the start of params, so that unpackNbit need not.
func measureNbit(params []uint32, depth int) (nbitLayout, error) {
	if depth > nbitMaxDepth {
		return nbitLayout{}, fmt.Errorf("types nested over %d deep: %w", nbitMaxDepth, ErrUnsupported)
	}
	if len(params) < 2 || params[1] == 0 {
		return nbitLayout{}, errNbitType
	}
	class, size, rest := params[0], uint64(params[1]), params[2:]
	switch {
	case class == nbitAtomic && len(rest) >= 3:
		order, precision, offset := rest[0], uint64(rest[1]), uint64(rest[2])
		if order <= 1 && precision > 0 && precision+offset <= 8*size {
			return nbitLayout{size: size, bits: precision, rest: rest[3:]}, nil
		}
	case class == nbitArray:
		base, err := measureNbit(rest, depth+1)
		if err != nil {
			return nbitLayout{}, err
		}
		if rest[0] == nbitOther {
			return nbitLayout{size: size, bits: 8 * size, rest: base.rest}, nil
		}
		if size%base.size == 0 {
			return nbitLayout{size, size / base.size * base.bits, base.rest, rest[0] != nbitAtomic}, nil
		}
	case class == nbitCompound && len(rest) >= 1:
		return measureNbitMembers(size, rest[0], rest[1:], depth)
	case class == nbitOther:
		return nbitLayout{size: size, bits: 8 * size, rest: rest}, nil
	}
	return nbitLayout{}, errNbitType
}

func measureNbitMembers(size uint64, count uint32, params []uint32, depth int) (nbitLayout, error) {
	whole := nbitLayout{size: size, rest: params}
	var used uint64
	for range count {
		if len(whole.rest) == 0 {
			return nbitLayout{}, errNbitType
		}
		if whole.losesPlace {
			return nbitLayout{}, fmt.Errorf("a member after an array of arrays or compounds, which libhdf5 packs wrongly: %w", ErrUnsupported)
		}
		member, err := measureNbit(whole.rest[1:], depth+1)
		if err != nil {
			return nbitLayout{}, err
		}
		if used += member.size; used > size || uint64(whole.rest[0])+member.size > size {
			return nbitLayout{}, errNbitType
		}
		whole = nbitLayout{size, whole.bits + member.bits, member.rest, member.losesPlace}
	}
	return whole, nil
}

// unpackNbit reads one value into the start of out, and returns the parameters after its type.
func unpackNbit(out []byte, r *bitReader, params []uint32) []uint32 {
	class, rest := params[0], params[2:]
	out = out[:params[1]]
	if class == nbitArray && rest[0] == nbitOther {
		class, rest = nbitOther, rest[2:]
	}
	switch class {
	case nbitAtomic:
		unpackNbitAtomic(out, r, rest[0] == 1, uint(rest[1]), uint(rest[2]))
		return rest[3:]
	case nbitArray:
		for base := rest; len(out) > 0; out = out[base[1]:] {
			rest = unpackNbit(out, r, base)
		}
	case nbitCompound:
		count := rest[0]
		rest = rest[1:]
		for range count {
			rest = unpackNbit(out[rest[0]:], r, rest[1:])
		}
	default:
		for i := range out {
			out[i] = byte(r.read(8))
		}
	}
	return rest
}

func unpackNbitAtomic(out []byte, r *bitReader, bigEndian bool, precision, offset uint) {
	switch len(out) {
	case 1, 2, 4, 8:
		putUint(out, r.read(precision)<<offset, bigEndian)
		return
	}
	for top := precision + offset; top > offset; {
		index := (top - 1) / 8
		bottom := max(8*index, offset)
		if bigEndian {
			index = uint(len(out)) - 1 - index
		}
		out[index] = byte(r.read(top-bottom) << (bottom % 8))
		top = bottom
	}
}
