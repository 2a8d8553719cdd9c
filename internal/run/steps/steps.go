// Package steps builds the plain form of an ADIOS2 dataset: a run whose trains are its steps.
package steps

import (
	"context"
	"maps"
	"slices"
	"strings"

	"runfs/internal/adios"
	"runfs/internal/datafile"
	"runfs/internal/fault"
	"runfs/internal/run"
)

// Reader reads any dataset on its own.
var Reader = &run.Reader{Read: read, Build: build}

const sourceName = "variables"

// dataset is the run.File, and the run.Details.
type dataset struct {
	file *adios.File
	*adios.Outline
	variables  map[string]string   // the variable of each key
	attributes map[string][]string // by the name of their variable, or "" for none
	notes      []string
}

func read(file datafile.File, _ bool) (run.File, error) {
	opened, ok := file.(*adios.File)
	if !ok {
		return nil, fault.New(run.ErrOtherLayout, "%s: not an ADIOS2 dataset", file.Identify().Location)
	}
	outline, err := opened.Outline()
	if err != nil {
		return nil, err
	}
	d := &dataset{file: opened, Outline: outline, variables: map[string]string{}, attributes: map[string][]string{}}
	names := map[string]bool{}
	for _, step := range outline.Steps {
		for _, v := range step {
			names[v.Name] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		d.addKey(name)
	}
	for name := range outline.Attributes {
		owner := name
		for found := false; !found && owner != ""; found = names[owner] {
			owner = owner[:max(0, strings.LastIndexByte(owner, '/'))]
		}
		d.attributes[owner] = append(d.attributes[owner], name)
	}
	return d, nil
}

func (d *dataset) addKey(variable string) {
	key := strings.ReplaceAll(strings.TrimPrefix(variable, "/"), "/", ".")
	location := d.file.Location.String()
	if first, taken := d.variables[key]; taken {
		d.notes = append(d.notes, location+": the variable "+variable+" is left out, because "+first+" has the same key")
	} else if key == "" {
		d.notes = append(d.notes, location+": a variable is left out, because it has no name")
	} else {
		d.variables[key] = variable
	}
}

// Weight leaves out the outline, which is the file's.
func (d *dataset) Weight() int64 { return int64(1024 + 160*len(d.variables) + 48*len(d.Attributes)) }

// Of is the plain form of a dataset that is a part of another run.
func Of(file *adios.File) (*run.Run, error) {
	content, err := read(file, true)
	if err != nil {
		return nil, err
	}
	return build(run.Contents{ID: file.ID().With(sourceName), Files: []run.File{content}, Origin: file.Location.String(), Cache: file.Cache()}), nil
}

func build(contents run.Contents) *run.Run {
	d := contents.Files[0].(*dataset)
	files := []datafile.File{d.file}
	r := &run.Run{ID: contents.ID, Format: run.Format{Name: "ADIOS2", IsPlain: true}, Files: files, Notes: slices.Clip(d.notes), Details: d, Cache: contents.Cache}
	for step := range d.Steps {
		r.Trains = append(r.Trains, uint64(step))
	}
	if d.Cut != nil {
		r.Losses = []run.Loss{{Cause: d.Cut}}
	}
	r.Sources = map[string]*run.Source{sourceName: {
		ID: r.ID.With(sourceName), Name: sourceName, Section: sourceName, Origin: contents.Origin, Files: files, Lost: d.Cut,
		Backend: &source{d, slices.Sorted(maps.Keys(d.variables))},
	}}
	return r
}

// attributesOf is those of a variable as a step has them, without its name.
func (d *dataset) attributesOf(variable string, step int) adios.Attributes {
	attributes := adios.Attributes{}
	for _, name := range d.attributes[variable] {
		value := d.Attributes[name].At(step)
		if variable != "" {
			name = name[len(variable)+1:]
		}
		if value != nil {
			attributes[name] = *value
		}
	}
	return attributes
}

// Timestamps sets none, because steps have no dates.
func (d *dataset) Timestamps(_, _ []uint64) error { return nil }

// Metadata is the attributes of no variable, as the last step has them.
func (d *dataset) Metadata() (map[string]any, error) {
	values, _ := d.attributesOf("", len(d.Steps)).Values()
	return values, nil
}

func (d *dataset) Iterations([]uint64) ([]map[string]any, error) { return nil, nil }

func (d *dataset) Problems(ctx context.Context) (lines []string) {
	told := map[string]bool{}
	for _, step := range d.Steps {
		for _, v := range step {
			if v.Err != nil && !told[v.Name] {
				lines, told[v.Name] = append(lines, v.Err.Error()), true
			}
		}
	}
	return append(lines, d.file.MissingData(ctx)...)
}
