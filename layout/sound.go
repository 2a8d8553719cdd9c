package layout

import (
	"context"
	"fmt"
	"path"
	"slices"

	"runfs/internal/fault"
	"runfs/internal/names"
	"runfs/internal/parallel"
	"runfs/internal/report/tables"
	"runfs/internal/run"
	"runfs/internal/view"
	"runfs/layout/internal/catalog"
)

// SoundTrains reads every key of the tree's runs, and returns the trains in which all can be read.
// It reports as Check does, and names the trains that each key has lost. A key that does not open counts against none.
func (t *Tree) SoundTrains(ctx context.Context, progress Progress, problem func(line string)) (sound []uint64, err error) {
	defer parallel.Recover(&err)
	c := &checker{tree: t, listsTrains: true, progress: progress, problem: problem}
	if err := c.checkAll(ctx); err != nil {
		return nil, err
	}
	if c.trains == nil {
		return nil, fault.New(ErrInvalid, "found no run with trains to list")
	}
	slices.Sort(c.trains)
	slices.Sort(c.unsound)
	return run.Without(slices.Compact(c.trains), slices.Compact(c.unsound)), nil
}

// checkTrains reads the keys of some sources of a run, and reports the trains that fail.
func (c *checker) checkTrains(ctx context.Context, leaf catalog.Leaf, v view.View, wanted func(*run.Source) bool) error {
	whole := v.Run.Whole
	sources := slices.DeleteFunc(whole.SourceNames(), func(name string) bool {
		return whole.Current(whole.Sources[name]) != nil || !wanted(whole.Sources[name])
	})
	for _, name := range sources {
		source := v.InSource(whole.Sources[name])
		title := names.Printable(path.Join(leaf.Path, "sources", name))
		keys, err := source.Source.Keys()
		if err != nil {
			c.report(fmt.Errorf("%s: %w", title, err))
		}
		failing, causes := make([][]uint64, len(keys)), make([]error, len(keys))
		err = parallel.Compute(ctx, len(keys), func(i int) (err error) {
			var key view.View
			if key, causes[i] = source.InKey(keys[i]); causes[i] == nil {
				failing[i], causes[i], err = tables.FailingTrains(ctx, key)
			}
			return err
		})
		if err != nil {
			return err
		}
		for i, cause := range causes {
			if cause != nil {
				c.report(fmt.Errorf("%s/%s: %s: %w", title, keys[i], describeLoss(v.Run.Trains, failing[i]), cause))
				c.unsound = append(c.unsound, failing[i]...)
			}
		}
		slices.Sort(c.unsound)
		c.unsound = slices.Compact(c.unsound)
		c.advance(sizeOf(leaf) / int64(len(sources)))
	}
	return ctx.Err()
}

// describeLoss names the first stretches of the failing trains.
func describeLoss(all, failing []uint64) string {
	const mostNamed = 8
	if len(failing) == 0 {
		return "it does not open"
	}
	text := fmt.Sprintf("%d of %d trains cannot be read (", len(failing), len(all))
	for named := 0; len(failing) > 0; named++ {
		if named == mostNamed {
			return text + "and more)"
		}
		at, _ := slices.BinarySearch(all, failing[0])
		count := 1
		for count < len(failing) && failing[count] == all[at+count] {
			count++
		}
		text += fmt.Sprint(failing[0])
		if count > 1 {
			text += fmt.Sprint(" to ", failing[count-1])
		}
		if failing = failing[count:]; len(failing) > 0 {
			text += ", "
		}
	}
	return text + ")"
}
