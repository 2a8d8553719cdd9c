package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

// longestRead is the most that is read of a file. Smaller files are often read whole.
const longestRead = 4 << 20

// reader makes random reads, and checks them.
type reader struct {
	*rand.Rand
	root        string
	aggregators int
	trains      []uint64
	whole       *wholeFiles

	aggregator int
	source     string // the one that it is reading
}

// step reads a part or all of one file, and returns the number of bytes checked.
func (r *reader) step() (int, error) {
	if r.IntN(5) == 0 {
		path, n, err := r.derivedStep()
		if err != nil {
			return 0, fmt.Errorf("%s: %w", path, err)
		}
		return n, nil
	}
	v := wholeView(r.nextKey(), r.trains)
	path, want := r.pickFile(v)
	path = filepath.Join(r.root, path+[]string{".npy", ".raw"}[r.IntN(2)])
	n, err := r.check(path, want)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", path, err)
	}
	return n, nil
}

// nextKey stays with a source for some reads, as a script does.
func (r *reader) nextKey() key {
	if r.source == "" || r.IntN(16) == 0 {
		number := r.IntN(keysPerAggregator)
		if r.IntN(4) == 0 {
			number = keysPerAggregator - 1 - r.IntN(4)
		}
		r.aggregator = r.IntN(r.aggregators)
		r.source = keyOf(r.aggregator, number).source
	}
	for {
		if k := keyOf(r.aggregator, r.IntN(keysPerAggregator)); k.source == r.source {
			return k
		}
	}
}

func (r *reader) pickFile(v *view) (path string, want array) {
	folder := "sources/" + v.source + "/" + v.name
	switch r.IntN(10) {
	case 0, 1, 2:
		return folder + "/data", v.data()
	case 3, 4:
		r.keepOneTrain(v, r.IntN(4) > 0)
		return fmt.Sprintf("%s/trains/%d", folder, v.trains[0]), v.data()
	case 5:
		r.keepOneTrain(v, true)
		return fmt.Sprintf("trains/%d/%s/%s", v.trains[0], v.source, v.name), v.data()
	}
	r.narrow(v)
	folder += v.selectors
	switch r.IntN(8) {
	case 0:
		return folder + "/counts", v.counts()
	case 1:
		return folder + "/entry_train_ids", v.entryTrainIDs()
	}
	return folder + "/data", v.data()
}

func (r *reader) keepOneTrain(v *view, withEntries bool) {
	for {
		i := r.IntN(len(r.trains))
		v.trains = r.trains[i : i+1]
		if !withEntries || v.ends()[0] > 0 {
			return
		}
	}
}

// narrow applies a chain of selectors.
func (r *reader) narrow(v *view) {
	for range 1 + r.IntN(2) {
		r.selectTrains(v)
	}
	if v.most > 1 && r.IntN(3) == 0 {
		v.selectors, v.firstEntry = v.selectors+"/@entries=1:", 1
	}
	if len(v.shape) > 0 && r.IntN(2) == 0 {
		lo, hi, step := r.slice(v.shape[0])
		v.selectors += fmt.Sprintf("/@roi=%d:%d:%d", lo, hi, step)
		inner, all := product(v.shape[1:]), v.elements
		for v.elements = nil; lo < hi; lo += step {
			v.elements = append(v.elements, all[lo*inner:(lo+1)*inner]...)
		}
		v.entryShape = append([]int{len(v.elements) / inner}, v.shape[1:]...)
	}
	if r.IntN(5) == 0 {
		v.selectors, v.shown = v.selectors+"/@dtype=f8", "<f8"
	}
}

// slice picks at least one of n positions.
func (r *reader) slice(n int) (lo, hi, step int) {
	lo = r.IntN(n)
	return lo, lo + 1 + r.IntN(n-lo), []int{1, 1, 2, 7}[r.IntN(4)]
}

func (r *reader) selectTrains(v *view) {
	n := len(v.trains)
	lo, hi, step := r.slice(n)
	switch r.IntN(3) {
	case 0:
		v.selectors += fmt.Sprintf("/@index=%d:%d:%d", lo, hi, step)
	case 1:
		v.selectors += fmt.Sprintf("/@id=%d:%d:%d", v.trains[lo], v.trains[hi-1]+1, step)
	default:
		parts := 1 + r.IntN(min(n, 16))
		part := r.IntN(parts)
		v.selectors += fmt.Sprintf("/@parts=%d/%d", parts, part)
		lo, hi, step = part*n/parts, (part+1)*n/parts, 1
	}
	all := v.trains
	for v.trains = nil; lo < hi; lo += step {
		v.trains = append(v.trains, all[lo])
	}
}

func (r *reader) check(path string, want array) (int, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	header := 0
	if strings.HasSuffix(path, ".npy") {
		if header, err = checkHeader(file, want); err != nil {
			return 0, err
		}
	}
	info, err := file.Stat()
	if err != nil {
		return 0, err
	}
	off, n := 0, want.size()
	if info.Size() != int64(header+n) {
		return 0, fmt.Errorf("it has %d bytes, want %d", info.Size(), header+n)
	}
	if n > longestRead || n > 0 && r.IntN(2) == 0 {
		off = r.IntN(n)
		n = min(n-off, 1+r.IntN(longestRead>>r.IntN(14)))
	}
	got := make([]byte, n)
	if _, err := file.ReadAt(got, int64(header+off)); err != nil {
		return 0, err
	}
	if !bytes.Equal(got, want.bytes(off, n)) {
		return 0, fmt.Errorf("wrong bytes among the %d from byte %d on", n, header+off)
	}
	return header + n, nil
}

// checkHeader returns the length of a .npy file's header.
func checkHeader(file io.Reader, want array) (int, error) {
	var start [10]byte
	if _, err := io.ReadFull(file, start[:]); err != nil {
		return 0, err
	}
	text := make([]byte, binary.LittleEndian.Uint16(start[8:]))
	if _, err := io.ReadFull(file, text); err != nil {
		return 0, err
	}
	shape := strings.ReplaceAll(strings.Trim(fmt.Sprint(want.shape), "[]"), " ", ", ")
	if len(want.shape) == 1 {
		shape += ","
	}
	dict := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", want.dtype, shape)
	if string(start[:8]) != "\x93NUMPY\x01\x00" || string(text) != fmt.Sprintf("%-*s\n", len(text)-1, dict) {
		return 0, fmt.Errorf("its header is %q, want %q", string(start[:])+string(text), dict)
	}
	return len(start) + len(text), nil
}
