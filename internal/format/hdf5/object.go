package hdf5

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"runfs/internal/array"
	"runfs/internal/fault"
)

// The types of an object header's messages.
const (
	dataspaceMessage = 0x01
	linkInfoMessage  = 0x02
	datatypeMessage  = 0x03
	fillMessage      = 0x05
	linkMessage      = 0x06
	layoutMessage    = 0x08
	groupInfoMessage = 0x0a
	attributeMessage = 0x0c
)

const (
	objectPrefixBytes  = 16
	messagePrefixBytes = 8
	maxMessageBytes    = math.MaxUint16 &^ 7
	maxMessages        = math.MaxUint16
)

type message struct {
	kind uint16
	body []byte
}

// object writes an object header, and returns its address.
func (w *writer) object(messages []message, attributes []Attribute) (uint64, error) {
	for _, a := range attributes {
		body, err := w.attribute(a)
		if err != nil {
			return 0, err
		}
		messages = append(messages, message{attributeMessage, body})
	}
	if len(messages) > maxMessages {
		return 0, fault.New(fault.ErrTooLarge, "a group of over %d members is too large: take each key's data.h5", maxMessages)
	}
	var body []byte
	for _, m := range messages {
		if len(m.body) > maxMessageBytes {
			return 0, fault.New(fault.ErrTooLarge, "a name or attribute of over 64 KiB is too large for HDF5: take data.npy")
		}
		contents := padded(m.body)
		body = le.AppendUint16(le.AppendUint16(body, m.kind), uint16(len(contents)))
		body = append(append(body, 0, 0, 0, 0), contents...)
	}
	address := len(w.out)
	w.out = le.AppendUint16(append(w.out, 1, 0), uint16(len(messages)))
	w.out = le.AppendUint32(w.out, 1) // links to it
	w.out = append(padded(le.AppendUint32(w.out, uint32(len(body)))), body...)
	return uint64(address), nil
}

func (w *writer) attribute(a Attribute) ([]byte, error) {
	kind, space := textType, dataspace(nil)
	var data []byte
	switch value := a.Value.(type) {
	case string:
		data = w.appendText(nil, value)
	case []string:
		space = dataspace([]int64{int64(len(value))})
		for _, text := range value {
			data = w.appendText(data, text)
		}
	case int64:
		kind, data = datatype(array.Int64), le.AppendUint64(nil, uint64(value))
	case Numbers:
		kind, space, data = datatype(value.DType), dataspace(value.Shape), value.Data
	default:
		return nil, fmt.Errorf("an attribute cannot hold a %T", value)
	}
	parts := [][]byte{[]byte(a.Name + "\x00"), kind, space}
	out := []byte{1, 0}
	for _, part := range parts {
		out = le.AppendUint16(out, uint16(len(part)))
	}
	for _, part := range parts {
		out = padded(append(out, part...))
	}
	return append(out, data...), nil
}

// heap is the global heap collection that is being filled, as positions in the header.
// Strings go there because h5py returns only those of variable length as str.
type heap struct {
	start, free, end int
	objects          uint16
}

const (
	minHeapBytes    = 4096
	heapPrefixBytes = 16 // of a collection, and of each object in it
)

// appendText stores a string, and appends the reference to it.
func (w *writer) appendText(dst []byte, text string) []byte {
	stored := []byte(strings.ReplaceAll(text, "\x00", " ")) // C readers would stop there
	length, h := len(stored), &w.heap
	stored = padded(stored)
	if need := 2*heapPrefixBytes + len(stored); h.end-h.free < need {
		size := max(minHeapBytes, heapPrefixBytes+need)
		*h = heap{start: len(w.out), free: len(w.out) + heapPrefixBytes, end: len(w.out) + size}
		w.out = le.AppendUint64(append(w.out, "GCOL\x01\x00\x00\x00"...), uint64(size))
		w.out = append(w.out, make([]byte, size-heapPrefixBytes)...)
	}
	h.objects++
	h.free += copy(w.out[h.free:], slices.Concat(appendLongs(nil, uint64(h.objects), uint64(length)), stored))
	copy(w.out[h.free:], appendLongs(nil, 0, uint64(h.end-h.free))) // object 0 is the free space
	dst = le.AppendUint64(le.AppendUint32(dst, uint32(length)), uint64(h.start))
	return le.AppendUint32(dst, uint32(h.objects))
}
