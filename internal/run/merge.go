package run

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
)

// Merge makes one run of several that have the same trains. Where several have a source, the first wins.
func Merge(runs []*Run) *Run {
	if len(runs) == 1 {
		return runs[0]
	}
	merged := together(runs)
	merged.Sources, merged.Auxiliary, merged.merged = map[string]*Source{}, map[string]*Source{}, runs
	var earlier []Loss
	var details mergedDetails
	for _, r := range runs {
		for name, source := range r.Sources {
			if merged.Sources[name] == nil {
				merged.Sources[name] = standIn(source, earlier, runs)
			}
		}
		for name, source := range r.Auxiliary {
			if merged.Auxiliary[name] == nil {
				merged.Auxiliary[name] = standIn(source, earlier, runs)
			}
		}
		earlier, details, merged.Number = append(earlier, r.Losses...), append(details, r.Details), cmp.Or(merged.Number, r.Number)
	}
	merged.Details = details
	return merged
}

// together has the trains, files and problems of all the runs, and no sources or details yet.
func together(runs []*Run) *Run {
	all := &Run{Format: runs[0].Format, Name: runs[0].Name, Cache: runs[0].Cache}
	var trains, suspect [][]uint64
	for _, r := range runs {
		trains, suspect = append(trains, r.Trains), append(suspect, r.Suspect)
		all.ID = all.ID.And(r.ID)
		all.Files = append(all.Files, r.Files...)
		all.Beside = append(all.Beside, r.Beside...)
		all.Losses = append(all.Losses, r.Losses...)
		all.Notes = append(all.Notes, r.Notes...)
		all.Unfinished = append(all.Unfinished, r.Unfinished...)
	}
	all.Trains, all.Suspect = Union(trains...), Union(suspect...)
	for _, r := range runs {
		all.Suspect = Without(all.Suspect, Without(r.TrainsAmong(all.Suspect), r.Suspect))
	}
	return all
}

// standIn marks a source that may have won only because an earlier run lost all of its files.
func standIn(source *Source, earlier []Loss, runs []*Run) *Source {
	for _, loss := range earlier {
		if loss.Aggregator == "" || loss.Aggregator != source.Aggregator {
			continue
		}
		survives := slices.ContainsFunc(runs, func(r *Run) bool {
			return slices.ContainsFunc(slices.Collect(maps.Values(r.Sources)), func(other *Source) bool {
				return other.Origin != source.Origin && other.Aggregator == loss.Aggregator
			})
		})
		if !survives {
			marked := *source
			marked.Lost, marked.standsIn = loss.Cause, true
			return &marked
		}
	}
	return source
}

type mergedDetails []Details

func (m mergedDetails) Timestamps(trains, nanoseconds []uint64) error {
	var err error
	for _, details := range m {
		err = errors.Join(err, details.Timestamps(trains, nanoseconds))
	}
	return err
}

func (m mergedDetails) Metadata() (map[string]any, error) { return m[0].Metadata() }

func (m mergedDetails) Iterations(trains []uint64) ([]map[string]any, error) {
	return m[0].Iterations(trains)
}

func (m mergedDetails) Problems(ctx context.Context) []string {
	var lines []string
	for _, details := range m {
		lines = append(lines, details.Problems(ctx)...)
	}
	return lines
}
