// Package view has a run, a source, a key or a dataset with selectors applied, and makes
// labelled entries of it.
package view

import (
	"context"
	"slices"

	"runfs/internal/fault"
	"runfs/internal/h5"
	"runfs/internal/index"
	"runfs/internal/inputs"
	"runfs/internal/labelled"
	"runfs/internal/run"
	"runfs/internal/work"
)

// View is immutable. A selector is a function that changes a copy.
type View struct {
	// ID stands for the versions of the data and of the inputs, and for the path that led here.
	ID work.ID

	Run     *run.View   // nil for a plain dataset
	Source  *run.Source // nil above a source
	Key     *run.KeyView
	Dataset *Dataset // nil in a run

	Inputs *inputs.Folders
	Naming

	// Steps act on the entries, in the order written.
	Steps []Step
	Settings
	Selectors int // how many are in the path
	// Columns is the REFs of @columns, as they were written.
	Columns []string
	// Held is the memory of the inputs that its filters and steps hold on to.
	Held int64
}

// Settings hold for the whole path, wherever they stand in it.
type Settings struct {
	RTol, ATol float64
	Reduce     string
	Squeeze    bool
	Absolute   bool   // positions include their offsets
	Fill       string // as it was written; empty for the type's own
	By         *labelled.Grouping
}

var defaults = Settings{RTol: 1e-5, Reduce: "median"}

// Step is a selector that acts on entries or on values.
type Step struct {
	// Apply gets entries that have Values, and reads none of them. It is called whenever a name is
	// looked up: with all trains in view, with one, or with each stretch of trains that are alike.
	Apply func(ctx context.Context, e labelled.Entries, settings Settings) (labelled.Entries, error)
	// Regroups says that the entries of a train are others afterwards, so that later
	// choices of entries are no longer choices of stored rows.
	Regroups bool
	// Elementwise says that each value is changed on its own, so that it applies to stored chunks too.
	Elementwise bool
	// OnlyCuts says that the values that it keeps are as they were.
	OnlyCuts bool
	// ToSI marks the step of @si, which may stand before @absolute as well as after it.
	ToSI bool
}

// Dataset is the values of a plain file's dataset, or of several.
type Dataset struct {
	Entries labelled.Entries
	Stored  h5.Stored
	Stacked bool // by @stack
}

// OfRun is all of a run.
func OfRun(r *run.Run, folders *inputs.Folders, naming Naming) View {
	return View{ID: r.ID, Run: r.View(), Inputs: folders, Naming: naming, Settings: defaults}
}

// OfDataset is all of a dataset.
func OfDataset(d Dataset, folders *inputs.Folders) View {
	return View{ID: d.Entries.ID, Dataset: &d, Inputs: folders, Settings: defaults}
}

// InSource is the view of one of a run's sources.
func (v View) InSource(source *run.Source) View {
	v.ID, v.Source, v.Key = v.ID.And(source.ID), source, nil
	return v
}

// InKey is the view of one of a source's keys, by its full name.
func (v View) InKey(name string) (_ View, err error) {
	v.ID = v.ID.With(name)
	v.Key, err = v.Run.Key(v.Source, name)
	return v, err
}

// Renamed gives a view whose fields have been changed, in copies, the ID that stands for that.
func (v View) Renamed(id work.ID) (_ View, err error) {
	if v.ID = id; v.Run != nil {
		v.Run.ID = id
	}
	if v.Key != nil {
		v.Key, err = v.Run.Key(v.Source, v.Key.Name)
	}
	return v, err
}

// Weight is the memory that the view may hold beside its data.
func (v View) Weight() int64 {
	weight := int64(256+64*len(v.Steps)) + v.Held
	if v.Run != nil {
		weight += v.Run.Weight()
	}
	if v.By != nil && v.By.Scan != nil {
		weight += 24 * int64(len(v.By.Scan.Trains))
	}
	return weight
}

// Add appends a step.
func (v *View) Add(step Step) { v.Steps = append(slices.Clip(v.Steps), step) }

// Regrouped reports whether a step Regroups.
func (v View) Regrouped() bool {
	return slices.ContainsFunc(v.Steps, func(s Step) bool { return s.Regroups })
}

// Narrow keeps some entries of each train. That is pushed down to the index, past the steps
// that treat each entry on its own. After one that Regroups, it is a step itself.
func (v *View) Narrow(filter run.Filter) error {
	if !v.Regrouped() {
		v.Run.Filters = append(slices.Clip(v.Run.Filters), filter)
		return nil
	}
	group := ""
	if v.Key != nil {
		group = v.Key.Group()
	}
	bound, err := filter.For(v.Source, group)
	if err != nil || bound == nil {
		return err
	}
	if bound.Depends != index.OnCount {
		return fault.New(fault.ErrInvalid, "it chooses among the entries as they were recorded, so it must stand before what adds or joins entries")
	}
	v.Add(Step{Regroups: true, Apply: func(ctx context.Context, e labelled.Entries, _ Settings) (labelled.Entries, error) {
		return e.Keep(ctx, *bound)
	}})
	return nil
}
