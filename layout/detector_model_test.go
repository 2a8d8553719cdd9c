package layout_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
)

// The model holds every value in memory, and knows nothing of spans, tiles or laziness.

const modelModules, modelSS, modelFS = 8, 6, 4

// modelFrame is one module's frame, from testdata/detectors/frames.json.
type modelFrame struct {
	Train, Pulse, Cell uint64
	Suspect            bool
	Data               []float64
	Mask               []uint64
}

type modelPixel struct {
	value float64
	mask  uint64
	isGap bool
}

type modelImage struct {
	shape  []int
	pixels []modelPixel
}

type modelEntry struct {
	train, pulse, cell uint64
	position           int
	modules            map[int]modelFrame
}

type detectorModel struct {
	recorded map[int][]modelFrame
	shape    []int // of a frame in a module

	trains  []uint64
	dropped [modelModules]bool
	valid   bool
	filters []func([]modelEntry) []modelEntry
	steps   []func(modelImage) modelImage
	fill    float64
}

func (m *detectorModel) entriesOf(train uint64) []modelEntry {
	var entries []modelEntry
	for module, frames := range m.recorded {
		position := 0
		for _, f := range frames {
			if f.Train != train || m.dropped[module] || m.valid && f.Suspect {
				continue
			}
			if position == len(entries) {
				entries = append(entries, modelEntry{train, f.Pulse, f.Cell, position, map[int]modelFrame{}})
			}
			entries[position].modules[module] = f
			position++
		}
	}
	return entries
}

func (m *detectorModel) keptOf(train uint64) []modelEntry {
	entries := m.entriesOf(train)
	for _, filter := range m.filters {
		entries = filter(entries)
	}
	return entries
}

func (m *detectorModel) image(e modelEntry) modelImage {
	image := newImage(slices.Concat([]int{modelModules}, m.shape))
	for module, f := range e.modules {
		for i, value := range f.Data {
			pixel := &image.pixels[module*len(f.Data)+i]
			pixel.value, pixel.isGap = value, false
			if f.Mask != nil {
				pixel.mask = f.Mask[i]
			}
		}
	}
	for _, step := range m.steps {
		image = step(image)
	}
	return image
}

// files is what some files of the key hold for those trains, with values as float64.
func (m *detectorModel) files(trains []uint64) map[string][]byte {
	files := map[string][]byte{
		"data.raw": nil, "present.raw": nil, "cell_ids.raw": nil, "entries.csv": []byte("train_id,entry,pulse_id,cell_id,modules\n"),
	}
	for _, train := range trains {
		for _, e := range m.keptOf(train) {
			for _, pixel := range m.image(e).pixels {
				if pixel.isGap {
					pixel.value = m.fill
				}
				files["data.raw"] = binary.LittleEndian.AppendUint64(files["data.raw"], math.Float64bits(pixel.value))
			}
			present := make([]byte, modelModules)
			for module := range e.modules {
				present[module] = 1
			}
			files["present.raw"] = append(files["present.raw"], present...)
			files["cell_ids.raw"] = binary.LittleEndian.AppendUint64(files["cell_ids.raw"], e.cell)
			files["entries.csv"] = fmt.Appendf(files["entries.csv"], "%d,%d,%d,%d,%d\n", train, e.position, e.pulse, e.cell, len(e.modules))
		}
	}
	return files
}

// newImage is all gaps.
func newImage(shape []int) modelImage {
	count := 1
	for _, extent := range shape {
		count *= extent
	}
	return modelImage{shape, slices.Repeat([]modelPixel{{isGap: true, mask: math.MaxUint32}}, count)}
}

// take keeps some positions of an axis, or drops it.
func (image modelImage) take(axis int, positions []int, drop bool) modelImage {
	inner := len(newImage(image.shape[axis+1:]).pixels)
	taken := modelImage{shape: slices.Clone(image.shape)}
	for block := range slices.Chunk(image.pixels, inner*image.shape[axis]) {
		for _, position := range positions {
			taken.pixels = append(taken.pixels, block[position*inner:][:inner]...)
		}
	}
	taken.shape[axis] = len(positions)
	if drop {
		taken.shape = slices.Delete(taken.shape, axis, axis+1)
	}
	return taken
}

// modelPanel has its corner and its directions as x and y.
type modelPanel struct {
	module, minSS, maxSS, minFS, maxFS int
	corner, ss, fs                     [2]int
}

// assemble puts each pixel where its centre falls. The panels are in the order in which they win.
func (image modelImage) assemble(panels []modelPanel) modelImage {
	placed := map[[2]int][3]int{}
	low, high := [2]int{math.MaxInt, math.MaxInt}, [2]int{math.MinInt, math.MinInt}
	for _, p := range panels {
		for ss := p.minSS; ss <= p.maxSS; ss++ {
			for fs := p.minFS; fs <= p.maxFS; fs++ {
				var at [2]int
				for i := range at {
					at[i] = p.corner[i] + int(math.Floor((float64(ss-p.minSS)+0.5)*float64(p.ss[i])+(float64(fs-p.minFS)+0.5)*float64(p.fs[i])))
					low[i], high[i] = min(low[i], at[i]), max(high[i], at[i])
				}
				placed[at] = [3]int{p.module, ss, fs}
			}
		}
	}
	height, width := high[1]-low[1]+1, high[0]-low[0]+1
	whole := newImage(slices.Concat(image.shape[1:len(image.shape)-2], []int{height, width}))
	planes := len(whole.pixels) / (height * width)
	for plane := range planes {
		for at, from := range placed {
			whole.pixels[(plane*height+at[1]-low[1])*width+at[0]-low[0]] = image.pixels[((from[0]*planes+plane)*modelSS+from[1])*modelFS+from[2]]
		}
	}
	return whole
}
