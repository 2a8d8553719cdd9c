package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
)

// This file reads what runfs derives: detectors, reductions, lists, and formats other than npy.

const lists = 8

func isListed(list int, train uint64) bool { return mix(train+uint64(list))>>32%3 == 0 }

// writeInputs makes the folder for --inputs.
func writeInputs(folder string, trains []uint64) error {
	err := os.WriteFile(filepath.Join(folder, detectorName+".geom"), geometry(), 0o644)
	for list := range lists {
		text := []byte("train_id\n")
		for _, train := range slices.Backward(trains) {
			if isListed(list, train) {
				text = fmt.Appendln(text, train)
			}
		}
		err = errors.Join(err, os.WriteFile(filepath.Join(folder, fmt.Sprintf("list%d.csv", list)), text, 0o644))
	}
	return err
}

// derivedStep is step for those.
func (r *reader) derivedStep() (path string, checked int, err error) {
	folder, want := r.pickDerived()
	if want.size() == 0 || want.size() > longestRead || filepath.Base(folder) == "count" || r.IntN(2) == 0 {
		path = folder + ".npy"
		if filepath.Base(folder) != "count" {
			path = folder + "/data.npy"
		}
		checked, err = r.check(filepath.Join(r.root, path), want)
		return path, checked, err
	}
	names := []string{"data.h5", "data.mat"}
	if len(want.shape) > 2 && !slices.Contains(want.shape[1:], 1) {
		names = append(names, "data.tif", "cbf/frame_000001.cbf")
	}
	path = folder + "/" + names[r.IntN(len(names))]
	got, err := os.ReadFile(filepath.Join(r.root, path))
	values := want.bytes(0, want.size())
	if filepath.Ext(path) == ".cbf" {
		values = byteOffsets(values[:product(want.shape[len(want.shape)-2:])*itemSize(want.dtype)], want.dtype)
	}
	if err == nil && !bytes.Contains(got, values) {
		err = errors.New("it does not hold the values")
	}
	if err == nil {
		err = r.whole.add(path, got)
	}
	return path, len(values), err
}

func (r *reader) pickDerived() (folder string, want array) {
	if r.IntN(2) == 0 {
		folder, f := r.pickFrames()
		switch r.IntN(4) {
		case 0:
			return folder + "/@sum", f.sums()
		case 1:
			return folder + "/stats/count", f.counts()
		}
		return folder, f.data()
	}
	v, list := wholeView(r.nextKey(), r.trains), r.IntN(lists)
	r.selectTrains(v)
	v.trains = slices.DeleteFunc(slices.Clone(v.trains), func(train uint64) bool { return !isListed(list, train) })
	return fmt.Sprintf("sources/%s/%s%s/@list=list%d", v.source, v.name, v.selectors, list), v.data()
}

// byteOffsets codes pixels of <u2 or <f4 as CBF does, with each difference in its 7-byte form.
func byteOffsets(pixels []byte, dtype string) (coded []byte) {
	var previous int32
	for pixel := range slices.Chunk(pixels, itemSize(dtype)) {
		value := int32(binary.LittleEndian.Uint16(pixel))
		if dtype == "<f4" {
			value = -1
			if x := math.Float32frombits(binary.LittleEndian.Uint32(pixel)); !math.IsNaN(float64(x)) {
				value = int32(x)
			}
		}
		coded, previous = binary.LittleEndian.AppendUint32(append(coded, 0x80, 0, 0x80), uint32(value-previous)), value
	}
	return coded
}
