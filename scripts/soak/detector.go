package main

import (
	"bytes"
	"fmt"
	"math"
	"slices"
)

// This file says what the run's detector holds, by the formulas of soak_run.py.

const (
	detectorName                    = "SOAK_DET_AGIPD500K2G"
	detectorTrains, framesPerTrain  = 2000, 3
	modules, moduleRows, moduleCols = 8, 8, 16
	moduleLen                       = moduleRows * moduleCols
	modulePitch                     = moduleRows + 2 // in the assembled image
)

var recordedModules = []int{0, 1, 2, 5}

// geometry stacks the modules along y, with gaps, and mirrors every other one.
func geometry() []byte {
	var text bytes.Buffer
	text.WriteString("res = 5000\ndim0 = %\ndim2 = ss\ndim3 = fs\n")
	for m := range modules {
		fmt.Fprintf(&text, "p%d/dim1 = %[1]d\np%[1]d/min_ss = 0\np%[1]d/max_ss = %d\np%[1]d/min_fs = 0\np%[1]d/max_fs = %[3]d\n", m, moduleRows-1, moduleCols-1)
		fmt.Fprintf(&text, "p%d/ss = y\np%[1]d/fs = %s\np%[1]d/corner_x = %[3]d\np%[1]d/corner_y = %[4]d\n", m, []string{"x", "-x"}[m%2], m%2*moduleCols, m*modulePitch)
	}
	return text.Bytes()
}

// frames is the detector's image.data with selectors applied.
type frames struct {
	trains            []uint64 // those that have frames
	cells             []int    // positions in a train
	masked, assembled bool
}

func (f frames) shape() []int {
	if f.assembled {
		return []int{len(f.trains) * len(f.cells), (modules-1)*modulePitch + moduleRows, moduleCols}
	}
	return []int{len(f.trains) * len(f.cells), modules, moduleRows, moduleCols}
}

// pixel is NaN where there is none.
func (f frames) pixel(frame, at int) float64 {
	module, inModule := at/moduleLen, at%moduleLen
	if y, x := at/moduleCols, at%moduleCols; f.assembled {
		module = y / modulePitch
		if y%modulePitch >= moduleRows {
			return math.NaN()
		}
		inModule = y%modulePitch*moduleCols + []int{x, moduleCols - 1 - x}[module%2]
	}
	train, cell := f.trains[frame/len(f.cells)], f.cells[frame%len(f.cells)]
	draw := mix(mix(train*4+uint64(cell)) + uint64(module*moduleLen+inModule))
	if !slices.Contains(recordedModules, module) || (train+uint64(module))%7 == 0 || f.masked && draw>>40&15 == 0 {
		return math.NaN()
	}
	return float64(draw >> 52)
}

func (f frames) data() array {
	const nan = "\x00\x00\xc0\x7f"
	return array{"<f4", f.shape(), func(b []byte, frame int) []byte {
		for at := range product(f.shape()[1:]) {
			if x := f.pixel(frame, at); math.IsNaN(x) {
				b = append(b, nan...)
			} else {
				b = appendNumber(b, "<f4", uint64(x))
			}
		}
		return b
	}}
}

// sums is @sum.
func (f frames) sums() array {
	return array{"<f8", f.shape()[:1], func(b []byte, frame int) []byte {
		var sum uint64
		for at := range product(f.shape()[1:]) {
			if x := f.pixel(frame, at); !math.IsNaN(x) {
				sum += uint64(x)
			}
		}
		return appendNumber(b, "<f8", sum)
	}}
}

// counts is stats/count.
func (f frames) counts() array {
	shape := f.shape()
	return array{"<i8", shape[1:], func(b []byte, row int) []byte {
		for at := row * product(shape[2:]); at < (row+1)*product(shape[2:]); at++ {
			var count uint64
			for frame := range shape[0] {
				if !math.IsNaN(f.pixel(frame, at)) {
					count++
				}
			}
			b = appendNumber(b, "<i8", count)
		}
		return b
	}}
}

// pickFrames chooses a view of the detector, and returns its folder.
func (r *reader) pickFrames() (string, frames) {
	lo := r.IntN(min(len(r.trains), detectorTrains))
	hi := min(lo+1+r.IntN(200), len(r.trains), detectorTrains)
	f := frames{trains: r.trains[lo:hi], cells: []int{0, 1, 2}, masked: r.IntN(2) == 0, assembled: r.IntN(2) == 0}
	folder := fmt.Sprintf("detectors/%s-corr/image.data/@index=%d:%d", detectorName, lo, hi)
	if r.IntN(3) == 0 {
		folder, f.cells = folder+"/@cells=1,3", []int{0, 2}
	}
	if f.masked {
		folder += "/@masked"
	}
	if f.assembled {
		folder += "/@assembled"
	}
	return folder, f
}
