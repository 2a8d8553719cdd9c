package exdf

import (
	"cmp"
	"slices"

	"runfs/internal/run"
)

// Reader reads runs of European XFEL.
var Reader = &run.Reader{
	Claims:   func(name string) bool { _, named := ParseName(name); return named },
	Includes: IsRunFile,
	Sequence: sequenceOf,
	Read:     read,
	Build:    build,
}

// Format is that of the runs that Reader builds.
var Format = run.Format{Name: "EXDF", TrainsPerSecond: 10}

// build makes a run of files that are sorted by name.
func build(contents run.Contents) *run.Run {
	r := &run.Run{ID: contents.ID, Format: Format, Sources: map[string]*run.Source{}, Cache: contents.Cache}
	lost, origin, files := contents.Lost, contents.Origin, make([]*File, len(contents.Files))
	var leftOut []run.LostFile
	for i, f := range contents.Files {
		files[i] = f.(*File)
		leftOut = append(leftOut, files[i].leftOut...)
	}
	for _, l := range slices.Concat(lost, absentFiles(files, lost), leftOut) {
		name, _ := ParseName(l.Name)
		r.Losses, r.Number = append(r.Losses, run.Loss{Aggregator: name.Aggregator, Cause: l.Cause}), cmp.Or(r.Number, name.number())
	}
	sources := map[string]*source{}
	for _, f := range files {
		r.Files, r.Notes = append(r.Files, f.File), append(r.Notes, f.notes...)
		addSources(r, sources, f, origin)
	}
	r.Trains = unionOf(files, func(f *File) numberList { return f.trains })
	if slices.ContainsFunc(files, func(f *File) bool { return f.suspect != nil }) {
		r.Suspect = run.Without(r.Trains, unionOf(files, (*File).validTrains))
	}
	r.Auxiliary = auxiliarySources(r, files, origin)
	r.Details = &details{files, sources}
	return r
}

func addSources(r *run.Run, sources map[string]*source, f *File, origin string) {
	name, _ := ParseName(f.Name())
	r.Number = cmp.Or(r.Number, name.number())
	var lost error
	for _, loss := range slices.Backward(r.Losses) {
		if loss.Aggregator != "" && loss.Aggregator == name.Aggregator {
			lost = loss.Cause
		}
	}
	if f.leftOut != nil { // an overview does not say which aggregator a source has
		lost = f.leftOut[0].Cause
	}
	for _, item := range f.list {
		s := sources[item.source]
		if s == nil {
			s = &source{id: r.ID.With(item.source), name: item.source, section: item.section}
			sources[s.name] = s
			r.Sources[s.name] = &run.Source{ID: s.id, Name: s.name, Section: s.section, Origin: origin, Aggregator: name.Aggregator, Backend: s}
		}
		if len(s.files) == 0 || s.files[0] == f {
			s.groups = append(s.groups, item.group)
		}
		if len(s.files) > 0 && s.files[len(s.files)-1] == f {
			continue // another of its index groups
		}
		s.files = append(s.files, f)
		shown := r.Sources[s.name]
		shown.Files = append(shown.Files, f.File)
		if shown.Lost == nil && lost != nil {
			shown.Lost, shown.Aggregator = lost, name.Aggregator
		}
	}
}
