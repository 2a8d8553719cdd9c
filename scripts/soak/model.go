package main

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"sort"
)

// This file says what the run holds, by the formulas of scripts/fixtures/soak_run.py.
// It reads no HDF5, and shares no code with runfs.

const (
	firstTrain        = 1_000_000_000
	keysPerAggregator = 200
)

var scalarTypes = []string{"<f4", "<u2", "<i4", "|u1", "<f8"}

// key is a key of a source in which one train in rarity has entries, and then 1 to most.
type key struct {
	source, name, dtype string
	shape               []int
	bits                int
	rarity, most        uint64
}

// keyOf returns the i-th key of an aggregator. The last four have arrays for entries.
func keyOf(aggregator, i int) key {
	device := fmt.Sprintf("AG%03d/", aggregator)
	switch {
	case i < 160:
		k := key{source: fmt.Sprint(device, "MOTOR/", i/40), bits: 24, rarity: 1 << (i / 40 * 2), most: 1}
		property := i % 40 / 2
		k.name, k.dtype = fmt.Sprintf("p%02d.value", property), scalarTypes[property%5]
		if i%2 == 1 {
			k.name, k.dtype = fmt.Sprintf("p%02d.timestamp", property), "<u8"
		}
		return k
	case i < 196:
		source, n := fmt.Sprintf("%sADC/%d:output", device, (i-160)/12), (i-160)%12
		return key{source, fmt.Sprintf("data.s%02d", n), scalarTypes[n%5], nil, 24, 32, 3}
	case i < 199:
		return key{fmt.Sprintf("%sADC/%d:output", device, i-196), "data.trace", "<f4", []int{50}, 24, 32, 3}
	}
	return key{device + "CAM/0:output", "image.data", "<u2", []int{64, 128}, 6, 400, 3}
}

func mix(x uint64) uint64 {
	x *= 0x9E3779B97F4A7C15
	return (x ^ x>>32) * 0xD6E8FEB86659FD93
}

func salt(name string) uint64 { return uint64(crc32.ChecksumIEEE([]byte(name))) << 32 }

func itemSize(dtype string) int { return int(dtype[2] - '0') }

func appendNumber(b []byte, dtype string, value uint64) []byte {
	switch dtype {
	case "<f4":
		value = uint64(math.Float32bits(float32(value)))
	case "<f8":
		value = math.Float64bits(float64(value))
	}
	return binary.LittleEndian.AppendUint64(b, value)[:len(b)+itemSize(dtype)]
}

// view is a key with selectors applied.
type view struct {
	key
	selectors  string
	trains     []uint64
	firstEntry int    // @entries leaves out those before it
	shown      string // the type after @dtype
	entryShape []int  // the shape after @roi
	elements   []int  // the place in the stored entry of each element shown
}

func wholeView(k key, trains []uint64) *view {
	v := &view{key: k, trains: trains, shown: k.dtype, entryShape: k.shape, elements: make([]int, product(k.shape))}
	for i := range v.elements {
		v.elements[i] = i
	}
	return v
}

func product(shape []int) int {
	n := 1
	for _, length := range shape {
		n *= length
	}
	return n
}

// ends has, for each train in view, the number of entries up to its end.
func (v *view) ends() []int {
	ends, total, own := make([]int, len(v.trains)), 0, salt(v.source)
	for i, train := range v.trains {
		if draw := mix(train+own) >> 32; draw%v.rarity == 0 {
			total += max(0, int(1+draw/v.rarity%v.most)-v.firstEntry)
		}
		ends[i] = total
	}
	return ends
}

func before(ends []int, i int) int {
	if i == 0 {
		return 0
	}
	return ends[i-1]
}

// array is what an array file must hold.
type array struct {
	dtype string
	shape []int
	row   func(b []byte, i int) []byte // appends a row
}

func (a array) size() int { return product(a.shape) * itemSize(a.dtype) }

func (a array) bytes(off, n int) []byte {
	rowSize := product(a.shape[1:]) * itemSize(a.dtype)
	b, skip := make([]byte, 0, n+2*rowSize+8), off%rowSize
	for i := off / rowSize; len(b) < skip+n; i++ {
		b = a.row(b, i)
	}
	return b[skip : skip+n]
}

func (v *view) data() array {
	ends, own := v.ends(), salt(v.source+"/"+v.name)
	mask := uint64(math.MaxUint64) >> (64 - 8*itemSize(v.dtype))
	shape := append([]int{before(ends, len(ends))}, v.entryShape...)
	return array{v.shown, shape, func(b []byte, i int) []byte {
		at := sort.SearchInts(ends, i+1)
		seed := mix(v.trains[at]*4+uint64(i-before(ends, at)+v.firstEntry)) + own
		for _, element := range v.elements {
			b = appendNumber(b, v.shown, mix(seed+uint64(element))>>(64-v.bits)&mask)
		}
		return b
	}}
}

func (v *view) counts() array {
	ends := v.ends()
	return array{"<i8", []int{len(ends)}, func(b []byte, i int) []byte {
		return appendNumber(b, "<i8", uint64(ends[i]-before(ends, i)))
	}}
}

func (v *view) entryTrainIDs() array {
	ends := v.ends()
	return array{"<u8", []int{before(ends, len(ends))}, func(b []byte, i int) []byte {
		return appendNumber(b, "<u8", v.trains[sort.SearchInts(ends, i+1)])
	}}
}
