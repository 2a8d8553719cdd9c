// Package view has a run, a source, a key or a dataset with selectors applied, and makes
// labelled entries of it.
package view

import (
	"context"
	"slices"

	"runfs/internal/h5"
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
	// EntryColumns is those of @columns in a key or a dataset.
	EntryColumns []*Ref
	// Held is the memory of the inputs that its filters and steps hold on to.
	Held int64

	entered *run.Source // Source, before any selector changed it
	held    []*Ref      // see Hold
	refs    int         // how many REFs it rests on
}

// Settings hold for the whole path, wherever they stand in it.
type Settings struct {
	RTol, ATol float64
	Reduce     string
	Squeeze    bool
	Absolute   bool   // positions include their offsets
	Fill       string // as it was written; empty for the type's own
	By         []Grouping
	Weights    *Ref // nil unless some are in force
}

var defaults = Settings{RTol: 1e-5, Reduce: "median"}

// Step is a selector that acts on entries or on values.
type Step struct {
	// Apply gets entries that have Values, and reads none of them. It is called whenever a name is
	// looked up: with all trains in view, with one, or with each stretch of trains that are alike.
	Apply func(ctx context.Context, e labelled.Entries, settings Settings) (labelled.Entries, error)
	// ReadsValues says that it must read values all the same, to know which entries there are.
	ReadsValues bool
	// Elementwise says that each value is changed on its own, so that it applies to stored chunks too.
	Elementwise bool
	// OnlyCuts says that the values that it keeps are as they were.
	OnlyCuts bool
	// ToSI marks the step of @si, which may stand before @absolute as well as after it.
	ToSI bool
	// Selector has added it, and is as it was written.
	Selector string

	most    Most         // is set if it makes new entries: see Regroup
	filters []run.Filter // choose among those
}

func readsValues(s Step) bool { return s.ReadsValues }

// Dataset is the values of a plain file's dataset, or of several.
type Dataset struct {
	Entries labelled.Entries
	Stored  h5.Stored
	Stacked bool // by @stack
	// Other is the dataset at a path from its group, or from the file's root. It is fault.ErrNotFound if there is none.
	Other func(ctx context.Context, fromRoot bool, path []string) (View, error)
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
	v.ID, v.Source, v.entered, v.Key = v.ID.And(source.ID), source, source, nil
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
	v.ID = id
	if v.Run != nil {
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
	return weight
}

// Add appends a step.
func (v *View) Add(step Step) { v.Steps = append(slices.Clip(v.Steps), step) }
