package run

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"runfs/internal/names"
	"runfs/internal/parallel"
)

// Failures opens the run's timestamps, metadata and indexes as a reader would, and says what fails.
// It is for a run whose Problems, which look at each file alone, are none.
func (r *Run) Failures(ctx context.Context) []string {
	all := r.SourceNames()
	failures := make([]error, len(all)+3)
	failures[0] = r.Details.Timestamps(r.Trains, make([]uint64, len(r.Trains)))
	_, failures[1] = r.Details.Metadata()
	_, failures[2] = r.Details.Iterations(r.Trains)
	err := parallel.Each(ctx, len(all), func(i int) error {
		if err := r.Sources[all[i]].failure(); err != nil {
			failures[3+i] = fmt.Errorf("source %s: %w", all[i], err)
		}
		return ctx.Err()
	})
	var lines []string
	for _, failure := range slices.DeleteFunc(append(failures, err), func(err error) bool { return err == nil }) {
		lines = append(lines, names.Printable(failure.Error()))
	}
	return lines
}

func (s *Source) failure() error {
	groups, err := s.GroupsOf("")
	if err != nil {
		return err
	}
	for _, group := range groups {
		x, err := s.Index(group)
		if err != nil {
			return err
		}
		if x.Lost != nil {
			return x.Lost
		}
	}
	_, err = s.RunValues()
	return cmp.Or(err, s.Lost)
}
