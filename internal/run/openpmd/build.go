package openpmd

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"runfs/internal/parallel"
	"runfs/internal/run"
	"runfs/internal/work"
)

// Reader reads openPMD series.
var Reader = &run.Reader{Refuse: refuse, Read: read, Build: build}

// build makes a run of a series' files. Any source may have been in a file that is lost.
func build(contents run.Contents) *run.Run {
	format := run.Format{Name: "openPMD", HasUnitSI: true}
	r := &run.Run{ID: contents.ID, Format: format, Sources: map[string]*run.Source{}, Cache: contents.Cache}
	var files []*File
	var lost []error
	for _, f := range contents.Files {
		files = append(files, f.(*File))
	}
	for _, f := range contents.Lost {
		lost = append(lost, f.Cause)
	}
	series := &details{files: files}
	var all []*iteration
	for _, f := range files {
		r.Files, all = append(r.Files, f.File), append(all, f.iterations...)
		if f.steps != nil && f.steps.Cut != nil {
			lost = append(lost, f.steps.Cut)
		}
	}
	slices.SortStableFunc(all, func(a, b *iteration) int { return cmp.Compare(a.number, b.number) })
	sources := map[string]*source{}
	for _, it := range all {
		if n := len(r.Trains); n > 0 && r.Trains[n-1] == it.number {
			r.Notes = append(r.Notes, fmt.Sprintf("%s: iteration %d is repeated; the copy in %s counts",
				it.file.Identify().Location, it.number, series.iterations[n-1].file.Name()))
			continue
		}
		r.Trains, series.iterations = append(r.Trains, it.number), append(series.iterations, it)
		if it.err != nil {
			lost = append(lost, it.err)
			continue
		}
		for name := range it.groups {
			if sources[name] == nil {
				sources[name] = &source{name: name, cache: r.Cache}
			}
			sources[name].iterations = append(sources[name].iterations, it)
		}
	}
	for _, cause := range lost {
		r.Losses = append(r.Losses, run.Loss{Cause: cause})
	}
	for name, s := range sources {
		r.Sources[name] = s.shown(r.ID, contents.Origin, cmp.Or(lost...))
	}
	r.Details = series
	return r
}

func (s *source) shown(id work.ID, origin string, lost error) *run.Source {
	shown := &run.Source{ID: id.With(s.name), Name: s.name, Section: meshes, Origin: origin, Lost: lost, Backend: s}
	if s.name != meshes {
		shown.Section, shown.Backend = "particles", species{s}
	}
	for _, it := range s.iterations {
		shown.Files = append(shown.Files, it.file.File)
	}
	shown.Files = slices.Compact(shown.Files)
	return shown
}

// details is the run.Details of a series.
type details struct {
	files      []*File
	iterations []*iteration
}

// Timestamps sets none, because simulated time is not a date.
func (d *details) Timestamps(_, _ []uint64) error { return nil }

func (d *details) Metadata() (map[string]any, error) {
	if len(d.files) == 0 {
		return map[string]any{}, nil
	}
	attributes, err := d.files[0].Attributes("/")
	if err != nil {
		return nil, err
	}
	values, _ := attributes.Values()
	return values, nil
}

func (d *details) Iterations(trains []uint64) ([]map[string]any, error) {
	described := make([]map[string]any, len(trains))
	return described, parallel.Each(context.Background(), len(trains), func(i int) error {
		described[i] = map[string]any{"iteration": trains[i], "time": nil, "dt": nil, "timeUnitSI": nil}
		it := d.iteration(trains[i])
		if it == nil {
			return nil
		}
		attributes, err := it.file.Attributes(it.path)
		if err != nil {
			return err
		}
		for _, name := range []string{"time", "dt", "timeUnitSI"} {
			described[i][name] = attributes.Value(name)
		}
		return nil
	})
}

func (d *details) Problems(ctx context.Context) []string {
	lines := make([][]string, len(d.iterations)+len(d.files))
	err := parallel.Each(ctx, len(lines), func(i int) error {
		if i < len(d.iterations) {
			lines[i] = d.iterations[i].problems()
		} else if steps := d.files[i-len(d.iterations)].steps; steps != nil {
			lines[i] = steps.file.MissingData(ctx)
		}
		return ctx.Err()
	})
	if err != nil {
		lines = append(lines, []string{err.Error()})
	}
	return slices.Concat(lines...)
}

func (it *iteration) problems() []string {
	var lines []string
	for _, source := range slices.Sorted(maps.Keys(it.groups)) {
		components, err := it.components(source)
		if err != nil {
			lines = append(lines, fmt.Sprintf("source %s: %v", source, err))
		}
		for _, name := range slices.Sorted(maps.Keys(components)) {
			if err := components[name].err; err != nil {
				lines = append(lines, fmt.Sprintf("source %s, key %s: %v", source, name, err))
			}
		}
	}
	return lines
}
