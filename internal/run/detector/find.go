package detector

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"runfs/cache"
	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/index"
	"runfs/internal/parallel"
	"runfs/internal/run"
	"runfs/internal/work"
)

// correctedEnding tells the folder of corrected data from that of raw data.
const correctedEnding = "-corr"

// candidate is a source that is named like a module.
type candidate struct {
	moduleName
	module
	run      *run.Run // of those that were merged
	isModule bool
}

type foundKey work.ID

// All is the detectors of a run, by name. It reads the type and shape of each module, and no index.
func All(r *run.Run) ([]*Detector, error) {
	return cache.Load(r.Cache, cache.Metadata, foundKey(r.ID), func() ([]*Detector, int64, error) {
		if len(r.Joined()) > 1 {
			all, err := allJoined(r)
			return all, int64(16 << 10 * len(all) * len(r.Joined())), err
		}
		candidates := candidatesOf(r)
		if err := parallel.Each(context.Background(), len(candidates), func(i int) error { return candidates[i].examine() }); err != nil {
			return nil, 0, err
		}
		candidates = slices.DeleteFunc(candidates, func(c candidate) bool { return !c.isModule })
		byName := map[string][]candidate{}
		for _, c := range candidates {
			c.guessCorrected(candidates)
			name := c.detector
			if c.corrected {
				name += correctedEnding
			}
			byName[name] = append(byName[name], c)
		}
		var all []*Detector
		for _, name := range slices.Sorted(maps.Keys(byName)) {
			d, err := newDetector(r, name, byName[name], candidates)
			if err != nil {
				return nil, 0, err
			}
			all = append(all, d)
		}
		return all, int64(1024 * len(candidates)), nil
	})
}

// candidatesOf looks at each of merged runs, since corrected modules may have the names of raw ones.
func candidatesOf(merged *run.Run) []candidate {
	var all []candidate
	for _, r := range merged.Unmerged() {
		first := len(all)
		for name, source := range r.Sources {
			if parsed, ok := parseModuleName(name); ok {
				all = append(all, candidate{moduleName: parsed, module: module{source: source}, run: r})
			}
		}
		slices.SortFunc(all[first:], func(a, b candidate) int { return strings.Compare(a.source.Name, b.source.Name) })
	}
	return all
}

// examine opens the main key. A module in which that is damaged is one that is lost.
func (c *candidate) examine() (err error) {
	if c.source.Legacy() != "" {
		return nil
	}
	c.keys, err = c.source.Keys()
	if err == nil && slices.Contains(c.keys, c.kind.Group) {
		_, err = c.source.Key(c.kind.Group) // a group that is damaged is listed like a key
	}
	if err == nil && !slices.Contains(c.keys, c.kind.MainKey) {
		return nil
	}
	var form array.Array
	if err == nil {
		form, err = formOf(c.source, c.kind.MainKey)
	}
	c.isModule = true
	if fault.IsMalformed(err) {
		c.broken, c.keys = err, nil
		return nil
	}
	if err == nil {
		c.dtype, c.shape = form.DType(), form.Shape()[1:]
		c.corrected = c.corrected || c.dtype.Kind == array.Float || c.kind.gainPlane && len(c.shape) == 2
	}
	return err
}

// guessCorrected puts a module that cannot be read with the others of its run.
func (c *candidate) guessCorrected(all []candidate) {
	isLike := func(other candidate) bool {
		return other.run == c.run && other.detector == c.detector && other.broken == nil
	}
	if i := slices.IndexFunc(all, isLike); i >= 0 && c.broken != nil {
		c.corrected = c.corrected || all[i].corrected
	}
}

// formOf is a key with no rows.
func formOf(source *run.Source, name string) (array.Array, error) {
	e, err := entriesOf(source, name, new(index.Index).All())
	return e.Values, err
}

func newDetector(r *run.Run, name string, own, all []candidate) (*Detector, error) {
	kind, byNumber := own[0].kind, func(a, b candidate) int { return cmp.Compare(a.number, b.number) }
	first, length := kind.moduleAxis(own[0].detector, slices.MinFunc(own, byNumber).number, slices.MaxFunc(own, byNumber).number)
	d := &Detector{
		Kind: kind, Name: own[0].detector, Corrected: own[0].corrected, FirstNumber: first,
		base: r.ID.With("detector", name), cache: r.Cache, modules: make([]module, min(length, maxModules)),
	}
	d.chosen = 1<<len(d.modules) - 1
	source := &run.Source{ID: d.base, Name: name, Section: own[0].source.Section, Origin: own[0].source.Origin, Backend: d}
	d.source = source
	if length > maxModules {
		d.refusal = tooManyModules(name, first, first+length-1)
		return d, nil
	}
	for _, c := range own {
		if m := &d.modules[c.number-first]; m.source == nil {
			*m = c.module
			source.Files = append(source.Files, c.source.Files...)
		}
	}
	for _, part := range r.Unmerged() {
		inPart := func(c candidate) bool { return c.run == part && c.detector == d.Name }
		// A run with only raw modules has lost no corrected one, and the reverse.
		if slices.ContainsFunc(own, inPart) || !slices.ContainsFunc(all, inPart) {
			d.markLost(part, r.Unmerged())
		}
	}
	return d, d.listKeys()
}

// markLost is for the aggregators that have lost all their files, of which nobody knows what they held.
func (d *Detector) markLost(part *run.Run, all []*run.Run) {
	for _, loss := range part.Losses {
		if loss.Aggregator == "" || part.Records(loss.Aggregator) {
			continue
		}
		if d.Kind.mayLengthen(d.Name, loss.Aggregator) {
			d.shortened = cmp.Or(d.shortened, loss.Cause)
		}
		for i := range d.modules {
			m := &d.modules[i]
			holds := func(r *run.Run) bool { return r.Sources[m.source.Name] == m.source }
			standsIn := m.source != nil && m.source.Aggregator == loss.Aggregator && slices.IndexFunc(all, holds) > slices.Index(all, part)
			if m.source == nil || standsIn {
				m.lost = cmp.Or(m.lost, loss.Cause)
			}
		}
	}
}

// listKeys finds the keys that have a value for each frame, in any module.
func (d *Detector) listKeys() error {
	for _, m := range d.modules {
		for _, name := range m.keys {
			if m.source.GroupOf(name) != d.Kind.Group || slices.Contains(d.keys, name) {
				continue
			}
			if d.Kind.cellAxis && len(m.shape) > 0 {
				form, err := formOf(m.source, name)
				if err != nil && !fault.IsMalformed(err) {
					return err
				}
				// What is damaged is listed, so that opening it says why.
				if err == nil && (len(form.Shape()) < 2 || form.Shape()[1] != m.shape[0]) {
					continue
				}
			}
			d.keys = append(d.keys, name)
		}
	}
	d.keys = append(d.keys, d.Kind.MainKey)
	slices.Sort(d.keys)
	d.keys = slices.Compact(d.keys)
	return nil
}
