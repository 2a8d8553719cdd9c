package run

import (
	"maps"
	"slices"

	"runfs/internal/array"
	"runfs/internal/datafile"
	"runfs/internal/fault"
	"runfs/internal/index"
	"runfs/internal/labelled"
)

// Parts is a key whose rows lie in datasets, in parts: files, or iterations. A part may be index.NoPart.
type Parts interface {
	// Varies reports whether parts may differ in form and description.
	Varies() bool
	Form(part int) Form
	Describe(part int) (Description, error)
	// Open returns the rows of a part, along a first axis.
	Open(part int) (array.Array, error)
	// Dataset is nil for a part that is a constant.
	Dataset(part int) (datafile.Dataset, error)
	File(part int) datafile.File
}

// Form is what a key's entries are like.
type Form struct {
	Element datafile.Element
	Shape   []int64
	Scale   labelled.Scale
	// RunUnits is as in labelled.Entries.
	RunUnits string
}

// Equal reports whether entries of both forms can stand in one array.
func (f Form) Equal(other Form) bool {
	return f.Element.Equal(other.Element) && slices.Equal(f.Shape, other.Shape) && f.Scale == other.Scale && f.RunUnits == other.RunUnits
}

// Description is what the attributes say of a key.
type Description struct {
	Path string
	labelled.Label
}

// Stored is the Key of rows in datasets.
type Stored struct {
	Parts
	Source, Name string // for errors
	Eager        bool   // as in datafile.File
}

// Entries is Key.Entries.
func (k Stored) Entries(rows *index.Rows) ([]labelled.Entries, error) {
	if k.Eager {
		if err := k.openAll(rows); err != nil {
			return nil, err
		}
	}
	pieces := []*index.Rows{rows}
	if k.Varies() {
		pieces = rows.Split(func(part, next int) bool { return k.Form(part).Equal(k.Form(next)) })
	}
	info := []func(map[string]any) error{func(info map[string]any) error {
		description, err := k.Describe(rows.FirstPart)
		info["hdf5_path"], info["files"] = description.Path, k.files(rows)
		return err
	}}
	all := make([]labelled.Entries, len(pieces))
	for i, piece := range pieces {
		formed, described := rows.FirstPart, rows.FirstPart
		if piece.Count > 0 {
			formed = piece.Stretch(0).Part
		}
		form := k.Form(formed)
		if form.RunUnits != k.Form(described).RunUnits {
			described = formed
		}
		label := func() (labelled.Label, error) {
			description, err := k.Describe(described)
			return description.Label, err
		}
		all[i] = labelled.Entries{
			Values: array.Gather(form.Element.DType, append([]int64{piece.Count}, form.Shape...), storedRows{piece, k}),
			Rows:   piece, Element: form.Element.Stored, Scale: form.Scale, RunUnits: form.RunUnits, Label: label, Info: info,
		}
		if meshes, ok := k.Parts.(Meshes); ok {
			all[i] = all[i].OnGrid(labelled.Grid{Mesh: func() (*labelled.Mesh, error) { return sharedMesh(meshes, rows) }})
			all[i].Axes = meshAxes(meshes, piece, formed, form.Shape)
		}
	}
	return all, nil
}

// openAll makes the files behind the rows known. Damage is left for reads to report.
func (k Stored) openAll(rows *index.Rows) error {
	for _, part := range append(rows.Parts(), index.PartRows{Part: rows.FirstPart}) {
		if _, err := k.Dataset(part.Part); err != nil && !fault.IsMalformed(err) {
			return err
		}
	}
	return nil
}

type storedRows struct {
	*index.Rows
	key Stored
}

func (r storedRows) Open(part int) (array.Array, error) {
	rows, err := r.key.Open(part)
	if fault.IsAbsent(err) {
		err = fault.Unreadable(err)
	}
	return rows, err
}

func (r storedRows) Missing(part int, row int64) error {
	return r.key.File(part).Damaged("the index of %s points to row %d, past the end of %s", r.key.Source, row, r.key.Name)
}

// files names the files that hold the rows, with virtual datasets resolved.
func (k Stored) files(rows *index.Rows) []string {
	files, seen := []string{}, map[string]bool{}
	for _, part := range rows.Parts() {
		holders := []string{k.File(part.Part).Identify().Location.String()}
		if dataset, _ := k.Dataset(part.Part); dataset != nil && k.Varies() {
			holders = dataset.Files(0, dataset.Rows())
		} else if dataset != nil {
			holders = dataset.Files(part.Lo, part.Hi)
		}
		for _, name := range holders {
			if !seen[name] {
				seen[name], files = true, append(files, name)
			}
		}
	}
	return files
}

// Datasets lists the key's dataset in each part that has a train in view, in the order of
// the parts. With all trains in view, that includes files that have none.
func (k Stored) Datasets(in *KeyView) (datafile.Stored, error) {
	stored := datafile.Stored{Rank: 1 + len(k.Form(index.NoPart).Shape)}
	x, err := in.Source.Index(in.Group())
	if err != nil {
		return stored, err
	}
	hasRows := map[int]bool{}
	if len(in.View.Trains) == len(in.View.Whole.Trains) && !k.Varies() {
		for part := range in.Source.Files {
			hasRows[part] = false
		}
	}
	maps.Copy(hasRows, x.PartsAmong(in.View.Trains))
	for _, part := range slices.Sorted(maps.Keys(hasRows)) {
		dataset, err := k.Dataset(part)
		if err != nil && (hasRows[part] || !fault.IsAbsent(err)) {
			return stored, fault.Unreadable(err)
		}
		// A placeholder may have another rank.
		if dataset != nil && (hasRows[part] || k.Varies() || len(dataset.Form().Shape) == 1+len(k.Form(part).Shape)) {
			stored.Datasets = append(stored.Datasets, dataset)
		}
	}
	if len(stored.Datasets) > 0 {
		stored.Rank = stored.Datasets[0].Form().Rank
	}
	return stored, nil
}
