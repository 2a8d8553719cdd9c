package run

import (
	"context"
	"errors"
	"maps"
	"slices"
)

// Merge joins runs by source. Where several have a source, the first wins.
func Merge(runs []*Run) *Run {
	if len(runs) == 1 {
		return runs[0]
	}
	merged := &Run{Format: runs[0].Format, Sources: map[string]*Source{}, Auxiliary: map[string]*Source{}, Cache: runs[0].Cache, merged: runs}
	var all, valid [][]uint64
	var details mergedDetails
	for _, r := range runs {
		for name, source := range r.Sources {
			if merged.Sources[name] == nil {
				merged.Sources[name] = standIn(source, merged.Losses, runs)
			}
		}
		for name, source := range r.Auxiliary {
			if merged.Auxiliary[name] == nil {
				merged.Auxiliary[name] = standIn(source, merged.Losses, runs)
			}
		}
		all, valid = append(all, r.Trains), append(valid, Without(r.Trains, r.Suspect))
		merged.ID = merged.ID.And(r.ID)
		merged.Files = append(merged.Files, r.Files...)
		merged.Beside = append(merged.Beside, r.Beside...)
		merged.Losses = append(merged.Losses, r.Losses...)
		merged.Notes = append(merged.Notes, r.Notes...)
		merged.Unfinished = append(merged.Unfinished, r.Unfinished...)
		details = append(details, r.Details)
	}
	merged.Trains, merged.Details = Union(all...), details
	merged.Suspect = Without(merged.Trains, Union(valid...))
	return merged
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
