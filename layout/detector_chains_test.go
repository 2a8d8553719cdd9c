package layout_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"runfs/layout"
)

var modelNaN = math.Float64frombits(0x7ff8 << 48)

// chain writes a path, and does the same to the model.
type chain struct {
	*scene
	*rand.Rand
	detectorModel
	path     string
	geometry string
	arranged bool // or cut, so that it can be no more
}

func TestRandomDetectorChainsAgreeWithAModel(t *testing.T) {
	s := newScene(t)
	s.copyFolder("detectors/raw", "raw")
	s.copyFolder("detectors/proc", "proc")
	s.write("inputs/.keep", nil)
	s.open(layout.Options{Inputs: []string{s.path("inputs")}}, "raw", "proc")
	var recorded map[string]map[int][]modelFrame
	s.must(json.Unmarshal(s.fixture("detectors/frames.json"), &recorded))
	withData := 0
	const chains = 300
	for seed := range uint64(chains) {
		c := &chain{scene: s, Rand: rand.New(rand.NewPCG(seed, 14)), path: "detectors/HED_DET_AGIPD500K2G", geometry: fmt.Sprint(seed)}
		c.recorded, c.shape, c.fill = recorded["raw"], []int{2, modelSS, modelFS}, modelNaN
		if seed%3 > 0 {
			c.recorded, c.shape, c.path = recorded["proc"], c.shape[1:], c.path+"-corr"
		}
		for train := range uint64(9) {
			c.trains = append(c.trains, 10000+train)
		}
		for range c.IntN(3) {
			c.chooseFrames()
		}
		c.path += "/image.data"
		steps := slices.Concat([]func(){func() { c.path += "/@dtype=f8" }}, slices.Repeat([]func(){c.chooseFrames}, c.IntN(3)), slices.Repeat([]func(){c.changeValues}, c.IntN(5)))
		c.Shuffle(len(steps), func(i, j int) { steps[i], steps[j] = steps[j], steps[i] })
		if seed%6 == 1 {
			steps = append(steps, c.mask, c.turnFillToNaN, c.mask)
		}
		for _, step := range steps {
			step()
		}
		files := c.files(c.trains)
		for name, want := range files {
			c.compare(name, want)
		}
		if len(files["data.raw"]) > 0 {
			train := c.trains[c.IntN(len(c.trains))]
			c.compare(fmt.Sprintf("trains/%d.raw", train), c.files([]uint64{train})["data.raw"])
			withData++
		}
	}
	if withData < chains/2 {
		t.Errorf("only %d chains kept any frame", withData)
	}
}

func (c *chain) compare(name string, want []byte) {
	c.Helper()
	node := c.node(c.path + "/" + name)
	if node.Size() != int64(len(want)) {
		c.Fatalf("%s/%s has %d bytes, want %d", c.path, name, node.Size(), len(want))
	}
	for i := 0; i < 5 && len(want) > 0; i++ {
		first, end := 0, len(want)
		if i > 0 {
			first = c.IntN(end)
			end = first + 1 + c.IntN(min(end-first, 1<<(3*i)))
		}
		got := bytes.Repeat([]byte{0xaa}, end-first)
		if n, err := node.ReadAtContext(context.Background(), got, int64(first)); n < len(got) || !bytes.Equal(got, want[first:end]) {
			c.Fatalf("%s/%s differs from %d to %d: %v", c.path, name, first, end, err)
		}
	}
}

// positions is a range among n that is not empty, unless n is 0.
func (c *chain) positions(n int) (text string, kept []int) {
	start, step := c.IntN(n/2+1), 1+c.IntN(2)*c.IntN(3)
	end := max(start+1, n-c.IntN(n/2+1))
	for i := start; i < min(end, n); i += step {
		kept = append(kept, i)
	}
	return fmt.Sprintf("%d:%d:%d", start, end, step), kept
}

func keepIf[T any](items []T, keep func(i int, item T) bool) (kept []T) {
	for i, item := range items {
		if keep(i, item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func (c *chain) chooseFrames() {
	filter := func(name string, n int, of func(int, modelEntry) int) {
		text, kept := c.positions(n)
		c.path += name + text
		c.filters = append(c.filters, func(entries []modelEntry) []modelEntry {
			return keepIf(entries, func(i int, e modelEntry) bool { return slices.Contains(kept, of(i, e)) })
		})
	}
	switch c.IntN(9) {
	case 0:
		text, kept := c.positions(len(c.trains))
		c.path, c.trains = c.path+"/@index="+text, keepIf(c.trains, func(i int, _ uint64) bool { return slices.Contains(kept, i) })
	case 1:
		filter("/@entries=", 4, func(i int, _ modelEntry) int { return i })
	case 2:
		filter("/@pulses=", 16, func(_ int, e modelEntry) int { return int(e.pulse) })
	case 3:
		filter("/@cells=", 6, func(_ int, e modelEntry) int { return int(e.cell) })
	case 4:
		text, kept := c.positions(modelModules)
		c.path += "/@modules=" + text
		for module := range c.dropped {
			c.dropped[module] = c.dropped[module] || !slices.Contains(kept, module)
		}
	case 5:
		least := 1 + c.IntN(6)
		c.path += fmt.Sprint("/@min_modules=", least)
		c.trains = keepIf(c.trains, func(_ int, train uint64) bool {
			entries := c.entriesOf(train)
			return len(entries) > 0 && len(entries[0].modules) >= least
		})
	case 6:
		c.path, c.trains = c.path+"/@nonempty", keepIf(c.trains, func(_ int, train uint64) bool { return len(c.keptOf(train)) > 0 })
	case 7:
		c.path, c.valid = c.path+"/@valid", true
	default:
		c.fill = float64(c.IntN(9)) - 4.5
		c.path += fmt.Sprint("/@fill=", c.fill)
	}
}

func (c *chain) add(text string, step func(modelImage) modelImage) {
	c.path, c.steps = c.path+text, append(c.steps, step)
}

func (c *chain) mask() {
	bits := []uint64{1, 0x20, 0x80000000, 0xffffffff}[c.IntN(4)]
	c.add(fmt.Sprintf("/@masked=%#x", bits), func(image modelImage) modelImage {
		for i, pixel := range image.pixels {
			image.pixels[i].isGap = pixel.isGap || pixel.mask&bits != 0
		}
		return image
	})
}

func (c *chain) turnFillToNaN() {
	c.fill = -77
	c.add("/@fill=-77/@nan=-77", func(image modelImage) modelImage {
		for i, pixel := range image.pixels {
			if pixel.isGap {
				image.pixels[i] = modelPixel{value: modelNaN, mask: pixel.mask}
			}
		}
		return image
	})
}

func (c *chain) changeValues() {
	switch shape, choice := c.image(modelEntry{}).shape, c.IntN(6); {
	case choice == 0 && strings.Contains(c.path, "-corr"):
		c.mask()
	case choice == 0 && len(shape) == 4 && !c.arranged:
		plane := c.IntN(2)
		c.add(fmt.Sprint("/@roi=:,", plane), func(image modelImage) modelImage { return image.take(1, []int{plane}, true) })
	case choice < 5 && !c.arranged:
		text, panels := c.panels(choice == 1)
		c.add(text, func(image modelImage) modelImage { return image.assemble(panels) })
		c.arranged = true
	case len(shape) > 0:
		axis := c.IntN(len(shape))
		text, kept := c.positions(shape[axis])
		drop := c.IntN(4) == 0
		if drop {
			text, kept = fmt.Sprint(kept[0]), kept[:1]
		}
		c.add("/@roi="+strings.Repeat(":,", axis)+text, func(image modelImage) modelImage { return image.take(axis, kept, drop) })
		c.arranged = true
	}
}

// panels makes up a geometry, with turns, overlaps and modules left out, or else is that of the slab.
func (c *chain) panels(slab bool) (selector string, panels []modelPanel) {
	if slab {
		for module := range modelModules {
			panels = append(panels, modelPanel{module, 0, modelSS - 1, 0, modelFS - 1, [2]int{0, module * modelSS}, [2]int{0, 1}, [2]int{1, 0}})
		}
		return "/@slab", panels
	}
	var lines []string
	for n := range 2 * modelModules {
		if n > 0 && c.IntN(5) == 0 {
			continue
		}
		p, along := modelPanel{module: n / 2, minSS: n % 2 * 3, minFS: c.IntN(2), corner: [2]int{c.IntN(20) - 10, c.IntN(20) - 10}}, c.IntN(2)
		p.maxSS, p.maxFS, p.ss[along], p.fs[1-along] = p.minSS+c.IntN(3), p.minFS+c.IntN(3), 2*c.IntN(2)-1, 2*c.IntN(2)-1
		panels = append(panels, p)
		text := fmt.Sprintf("/dim1=%d /min_ss=%d /max_ss=%d /min_fs=%d /max_fs=%d /corner_x=%d /corner_y=%d /ss=%dx%+dy /fs=%dx%+dy /res=5000",
			p.module, p.minSS, p.maxSS, p.minFS, p.maxFS, p.corner[0], p.corner[1], p.ss[0], p.ss[1], p.fs[0], p.fs[1])
		lines = append(lines, strings.Fields(strings.ReplaceAll(text, "/", fmt.Sprintf("p%d/", n)))...)
	}
	c.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
	c.write("inputs/"+c.geometry+".geom", []byte(strings.Join(lines, "\n")))
	return "/@assembled=" + c.geometry, panels
}
