package detector

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"runfs/internal/names"
	"runfs/internal/run"
)

// Unsound is run.Composite.Unsound.
func (d *Detector) Unsound(trains []uint64) error {
	a, err := d.align()
	if err != nil {
		return err
	}
	if d.runs != nil {
		return d.unsoundInRuns(trains)
	}
	for _, s := range a.mismatched {
		if at, _ := slices.BinarySearch(trains, s.Train); at < len(trains) && trains[at] <= s.Last() {
			return d.mismatch(a, trains[at])
		}
	}
	if len(trains) != 1 || d.shortened != nil {
		return d.shortened
	}
	for i, m := range d.modules {
		if !d.chosen.has(i) {
			continue
		}
		if cause := cmp.Or(m.broken, m.lost); cause != nil {
			return cause
		}
		if x := a.modules[i].index; x != nil && !x.Lists(trains[0]) {
			if cause := cmp.Or(m.source.Lost, x.Lost); cause != nil {
				return cause
			}
		}
	}
	return nil
}

// mismatch says how many frames the modules have in a train in which they disagree.
func (d *Detector) mismatch(a *alignment, train uint64) error {
	first, frames := -1, int64(0)
	present := a.present[a.spanOf(train)]
	for i, m := range a.modules {
		if !present.has(i) {
			continue
		}
		_, count := m.rows.Bounds(train)
		count *= d.framesPerRow()
		if first < 0 {
			first, frames = i, count
		} else if count != frames {
			return fmt.Errorf("the modules of %s disagree in train %d: module %d has %d frames, and module %d has %d",
				d.source.Name, train, first, frames, i, count)
		}
	}
	return nil
}

// Problems is the lines of problems.txt: the run's own, and those of its detectors.
func Problems(ctx context.Context, r *run.Run) ([]string, error) {
	lines, err := r.Problems(ctx)
	if err != nil {
		return nil, err
	}
	own := len(lines)
	joined, _ := All(r) // what keeps a module from being read has its line already
	var all []*Detector
	for _, d := range joined {
		all = append(all, d.unjoined()...)
	}
	for _, d := range all {
		if d.refusal != nil {
			lines = append(lines, d.refusal.Error())
		}
		a, err := d.align()
		if err != nil || ctx.Err() != nil {
			continue
		}
		for _, s := range a.mismatched {
			line := d.mismatch(a, s.Train).Error()
			if s.Trains > 1 {
				line += fmt.Sprintf("; so too up to train %d", s.Last())
			}
			lines = append(lines, line)
		}
		lines = append(lines, d.formProblems()...)
	}
	for i := own; i < len(lines); i++ {
		lines[i] = names.Printable(lines[i])
	}
	return lines, ctx.Err()
}

func (d *Detector) formProblems() (lines []string) {
	examples := d.examples()
	for _, i := range examples {
		if m, first := d.modules[i], d.modules[examples[0]]; !m.dtype.Equal(first.dtype) || !slices.Equal(m.shape, first.shape) {
			lines = append(lines, fmt.Sprintf("%s has frames of %v %v, but %s has %v %v", m.source.Name, m.dtype, m.shape, first.source.Name, first.dtype, first.shape))
		}
	}
	return lines
}
