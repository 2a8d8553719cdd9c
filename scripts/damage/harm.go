package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"

	"runfs/hdf"
)

// guard is what a byte of a file is, and whether a checksum covers it.
type guard byte

const (
	bareMetadata guard = iota
	checkedMetadata
	bareData
	checkedData
)

func (g guard) isChecked() bool { return g == checkedMetadata || g == checkedData }

// anatomy is a sound file, and the offsets in it that are worth damaging.
type anatomy struct {
	data   []byte
	places [4][]int32 // by guard
}

var (
	// Old groups and chunk indexes have no checksums, nor have a fractal heap's huge objects.
	uncheckedStructure = regexp.MustCompile("TREE|HEAP|SNOD|BTHD\x00[\x01-\x04]")
	globalHeap         = regexp.MustCompile("GCOL\x01\x00\x00\x00")
)

// dissect takes every byte of a new-format file as checked but those known not to be,
// so that a mistake here makes the script fail, not pass.
func dissect(name string, data []byte) *anatomy {
	guards := make([]guard, len(data))
	mark := func(off, size int64, g guard) {
		for i := max(off, 0); off >= 0 && i < min(off+size, int64(len(data))); i++ {
			guards[i] = g
		}
	}
	superblock := bytes.Index(data, []byte("\x89HDF\r\n\x1a\n"))
	if superblock >= 0 && data[superblock+8] == 3 && !uncheckedStructure.Match(data) {
		mark(0, int64(len(data)), checkedMetadata)
		for _, at := range globalHeap.FindAllIndex(data, -1) {
			size := data[at[1]:]
			mark(int64(at[0]), int64(size[0])|int64(size[1])<<8|int64(size[2])<<16, bareMetadata)
		}
	}
	if file, err := hdf.Open(bytes.NewReader(data), int64(len(data)), hdf.Options{}); err == nil {
		if root, err := file.Root(); err == nil {
			markData(root, map[int64]bool{}, mark)
		}
	}
	if datasetOf(name) != "" {
		markPart(name, int64(len(data)), mark)
	}
	a := &anatomy{data: data}
	for i, g := range guards {
		// Long stretches of zeros are mostly room that nothing reads.
		near := data[max(0, i-12):min(len(data), i+4)]
		if slices.Max(near) > 0 {
			a.places[g] = append(a.places[g], int32(i))
		}
	}
	return a
}

// markData ignores errors: some fixtures are damaged already, and what cannot be opened is never read.
func markData(object *hdf.Object, seen map[int64]bool, mark func(off, size int64, g guard)) {
	seen[object.Address()] = true
	links, _ := object.Links()
	for _, link := range links {
		if link.Kind == hdf.HardLink && !seen[link.Address] {
			if child, err := object.Follow(link); err == nil {
				markData(child, seen, mark)
			}
		}
	}
	dataset, err := object.Dataset()
	if err != nil {
		return
	}
	storage := dataset.Storage()
	if storage.Layout == hdf.Contiguous {
		mark(storage.Offset, storage.Size, bareData)
	}
	checked := slices.Contains(storage.Filters, "gzip (1)") || slices.Contains(storage.Filters, "fletcher32 (3)")
	_ = dataset.Chunks(func(chunk hdf.Chunk) bool {
		mark(chunk.ByteOffset, chunk.Size, bareData)
		if checked && chunk.FilterMask == 0 && !isPlainEdge(dataset, chunk) {
			mark(chunk.ByteOffset, chunk.Size, checkedData)
		}
		return true
	})
}

// isPlainEdge is true of a chunk that overhangs its dataset and has the size of an unfiltered
// one. A dataset may store those without its filters, and their masks do not say so.
func isPlainEdge(dataset *hdf.Dataset, chunk hdf.Chunk) bool {
	storage := dataset.Storage()
	size, overhangs := int64(storage.ElementSize), false
	for axis, extent := range storage.ChunkShape {
		size, overhangs = size*extent, overhangs || chunk.Offset[axis]+extent > dataset.Shape()[axis]
	}
	return overhangs && chunk.Size == size
}

// harm is one way to damage a file.
type harm struct {
	kind, detail string
	detectable   bool
	data         []byte
}

var guardNames = [4]string{"metadata with no checksum", "checksummed metadata", "data with no checksum", "chunk with a checksum"}

func (a *anatomy) damage(random *rand.Rand) harm {
	if random.IntN(10) == 0 {
		size := random.IntN(len(a.data))
		if random.IntN(3) == 0 {
			size = max(0, len(a.data)-1-random.IntN(64))
		}
		return harm{"truncation", fmt.Sprintf("cut to %d bytes", size), true, a.data[:size]}
	}
	odds := []guard{bareMetadata, bareMetadata, bareMetadata, checkedMetadata, checkedMetadata, bareData, checkedData}
	odds = slices.DeleteFunc(odds, func(g guard) bool { return len(a.places[g]) == 0 })
	g := odds[random.IntN(len(odds))]
	h := harm{guardNames[g], "bytes", g.isChecked(), bytes.Clone(a.data)}
	for range []int{1, 1, 2, 4, 16}[random.IntN(5)] {
		at := a.places[g][random.IntN(len(a.places[g]))]
		old := a.data[at]
		changes := []byte{old ^ 1<<random.IntN(8), old ^ byte(1+random.IntN(255)), old + 1, 0, 0xff}
		changes = slices.DeleteFunc(changes, func(b byte) bool { return b == old })
		h.data[at] = changes[random.IntN(len(changes))]
		h.detail += fmt.Sprintf(" %d:%02x>%02x", at, old, h.data[at])
	}
	return h
}
