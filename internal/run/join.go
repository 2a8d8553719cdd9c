package run

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"runfs/internal/work"
)

// Joiner is a Backend that can be continued by those of other runs.
type Joiner interface {
	// Join is one Backend for all, of which the receiver is the first, or nil if they are of several kinds.
	// They share no train. It reads nothing.
	Join(id work.ID, all []Backend) Backend
}

// Uneven is a joined Backend, of whose runs some may lack a key.
type Uneven interface {
	// Lacks tells the parts of the key's index group that do not have it. It is nil if all do.
	Lacks(key string) (func(part int) bool, error)
}

// BackendsAs is for a Joiner. It is nil unless all are of that type.
func BackendsAs[T any](all []Backend) (typed []T) {
	for _, backend := range all {
		one, ok := backend.(T)
		if !ok {
			return nil
		}
		typed = append(typed, one)
	}
	return typed
}

// Join has the trains of all the runs, which share none, and the sources of any. It reads nothing.
func Join(runs []*Run) *Run {
	if len(runs) == 1 {
		return runs[0]
	}
	joined := together(runs)
	joined.ID, joined.joined, joined.Details = joined.ID.With("joined"), runs, joinedDetails(runs)
	joined.Sources = joined.joinAll(func(r *Run) map[string]*Source { return r.Sources })
	joined.Auxiliary = joined.joinAll(func(r *Run) map[string]*Source { return r.Auxiliary })
	return joined
}

// Joined is the runs that were joined into r, in the order given, or else r itself.
func (r *Run) Joined() []*Run {
	if r.joined == nil {
		return []*Run{r}
	}
	return r.joined
}

func (r *Run) joinAll(sourcesOf func(*Run) map[string]*Source) map[string]*Source {
	all, inEach := map[string]*Source{}, make([]*Source, len(r.joined))
	for _, one := range r.joined {
		for name := range sourcesOf(one) {
			if all[name] != nil {
				continue
			}
			for i, other := range r.joined {
				inEach[i] = sourcesOf(other)[name]
			}
			all[name] = r.JoinSources(inEach)
		}
	}
	return all
}

// JoinSources is one source for those of each joined run, of which some may be nil.
func (r *Run) JoinSources(inEach []*Source) *Source {
	joined := r.Spanning(inEach)
	var backends []Backend
	for _, source := range inEach {
		if source != nil {
			backends = append(backends, source.Backend)
		}
	}
	if len(backends) == 1 {
		return joined
	}
	if joiner, ok := joined.Backend.(Joiner); ok {
		if backend := joiner.Join(joined.ID, backends); backend != nil {
			joined.Backend = backend
			return joined
		}
	}
	// With the first run's Backend go its ID and files.
	first := *inEach[slices.IndexFunc(inEach, func(s *Source) bool { return s != nil })]
	first.Lost = cmp.Or(joined.Lost, fmt.Errorf("the runs have %s in formats that cannot be joined", first.Name))
	return &first
}

// Spanning is JoinSources, but leaves it the Backend of the first.
func (r *Run) Spanning(inEach []*Source) *Source {
	present := slices.DeleteFunc(slices.Clone(inEach), func(s *Source) bool { return s == nil })
	joined := *present[0]
	joined.ID, joined.Files, joined.Runs = r.ID.And(joined.ID), nil, len(present)
	var origins, aggregators []string
	for _, source := range present {
		joined.Files, joined.standsIn = append(joined.Files, source.Files...), joined.standsIn || source.standsIn
		origins, aggregators = appendNew(origins, source.Origin), appendNew(aggregators, source.Aggregator)
		if joined.Lost == nil && source.Lost != nil {
			joined.Lost, joined.Aggregator = source.Lost, source.Aggregator
		}
	}
	joined.Origin = strings.Join(origins, ", ")
	for i, one := range r.joined {
		if inEach[i] == nil {
			joined.Lost = cmp.Or(joined.Lost, one.MayHaveLost(aggregators))
		}
	}
	return &joined
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// MayHaveLost is why the run may lack a source that those aggregators have recorded in others.
func (r *Run) MayHaveLost(aggregators []string) error {
	for _, loss := range r.Losses {
		if len(r.Files) == 0 || slices.Contains(aggregators, loss.Aggregator) {
			return loss.Cause
		}
	}
	return nil
}
