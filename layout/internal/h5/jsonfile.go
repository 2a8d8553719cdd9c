package h5

import (
	"bytes"
	"slices"
	"sync/atomic"

	"runfs/hdf"
	"runfs/layout/internal/array"
	"runfs/layout/internal/encode"
)

const (
	jsonBatch      = 256      // elements that are formatted together
	jsonBlockBytes = 64 << 10 // least distance between two checkpoints
)

// jsonFile is an Object array as nested lists. It keeps where its blocks start,
// and formats one again when it is read.
type jsonFile struct {
	source  array.Array
	element *hdf.Type
	firsts  []int64 // the first element of each block, then the array's length
	offsets []int64 // the first byte of each block, then the size
	largest int64
	last    atomic.Pointer[jsonBlock]
}

type jsonBlock struct {
	number int
	text   []byte
}

// JSON is the file for elements that NumPy cannot hold. It reads a once, for the size.
func (e Element) JSON(a array.Array) (encode.Content, error) {
	if err := checkItemCount(a); err != nil {
		return nil, err
	}
	if array.Len(a) == 0 {
		return encode.Bytes([]byte("[]\n")), nil
	}
	j := &jsonFile{source: a, element: e.Type, firsts: []int64{0}, offsets: []int64{0}}
	for first, pending := int64(0), int64(0); first < array.Len(a); {
		end := min(first+jsonBatch, array.Len(a))
		text, err := j.format(first, end)
		if err != nil {
			return nil, err
		}
		first, pending = end, pending+int64(len(text))
		if pending >= jsonBlockBytes || end == array.Len(a) {
			j.firsts, j.offsets = append(j.firsts, end), append(j.offsets, j.Size()+pending)
			j.largest, pending = max(j.largest, pending), 0
		}
	}
	return j, nil
}

// listsAt is how many lists begin at that element, which is how many ended before it.
func (j *jsonFile) listsAt(position int64) int {
	lists := 0
	for _, extent := range slices.Backward(j.source.Shape()) {
		if position%extent != 0 {
			break
		}
		lists, position = lists+1, position/extent
	}
	return lists
}

func (j *jsonFile) format(position, end int64) ([]byte, error) {
	var text []byte
	err := eachItem(j.source, position, end-position, func(item array.Item) error {
		value, err := encode.CompactJSON(valueOf(j.element, item.Data, item.Parts))
		text = append(append(text, bytes.Repeat([]byte("["), j.listsAt(position))...), value...)
		position++
		text = append(text, bytes.Repeat([]byte("]"), j.listsAt(position))...)
		if position < array.Len(j.source) {
			text = append(text, ',')
		}
		text = append(text, '\n')
		return err
	})
	return text, err
}

func (j *jsonFile) Size() int64   { return j.offsets[len(j.offsets)-1] }
func (j *jsonFile) Weight() int64 { return j.largest + 16*int64(len(j.offsets)) }

func (j *jsonFile) Fill(p []byte, off int64) error {
	for len(p) > 0 {
		number, _ := slices.BinarySearch(j.offsets, off+1)
		number--
		block := j.last.Load()
		if block == nil || block.number != number {
			text, err := j.format(j.firsts[number], j.firsts[number+1])
			if err != nil {
				return err
			}
			if int64(len(text)) != j.offsets[number+1]-j.offsets[number] {
				return errStringGrew
			}
			block = &jsonBlock{number, text}
			j.last.Store(block)
		}
		n := copy(p, block.text[off-j.offsets[number]:])
		p, off = p[n:], off+int64(n)
	}
	return nil
}
