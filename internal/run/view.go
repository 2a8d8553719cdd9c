package run

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"runfs/cache"
	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/index"
	"runfs/internal/labelled"
	"runfs/internal/work"
)

// View is some trains of a run, and some rows of each. Selectors change a copy of it,
// and give that another ID. Once it is shared it is immutable.
type View struct {
	Whole *Run
	// ID stands for the run and for all the fields below.
	ID     work.ID
	Trains []uint64
	// Filters narrow the rows of each train, in the order written.
	Filters []Filter
	// ValidOnly leaves out the rows that a file flags as suspect.
	ValidOnly bool
	// Partial accepts what is left of a run that has lost data.
	Partial bool
	// Lost is why a selector may have kept too few trains.
	Lost error

	intact *intactKey // in the view of a key under @partial
}

// Filter narrows the rows of each train.
type Filter struct {
	// For returns the filter for an index group, or nil to leave that alone.
	For func(source *Source, group string) (*index.Filter, error)
	// Partner stands in place of For. It is a REF that goes entry by entry, in some trains.
	Partner func(ctx context.Context, trains []uint64, scope labelled.Scope) (*index.Partner, error)
	// ByPosition says that it needs no stored row, so that it can choose among new entries too.
	ByPosition bool
	// Trims says that it drops rows that are no data. That holds for any key that the path
	// names, while other filters are about the key that is being read.
	Trims bool
}

// View is all of the run.
func (r *Run) View() *View { return &View{Whole: r, ID: r.ID, Trains: r.Trains} }

// ForOthers is the view in which to read another key than the one whose folder it is.
func (v *View) ForOthers() *View {
	others := *v
	others.Filters = slices.DeleteFunc(slices.Clone(v.Filters), func(f Filter) bool { return !f.Trims })
	if len(others.Filters) < len(v.Filters) || v.intact != nil {
		others.ID, others.intact = v.ID.With("others"), nil
	}
	return &others
}

// Weight is the memory that the view may hold beside its run.
func (v *View) Weight() int64 { return 256 + 8*int64(len(v.Trains)) }

// Has reports whether a train is in view.
func (v *View) Has(train uint64) bool {
	_, found := slices.BinarySearch(v.Trains, train)
	return found
}

// Trimmed reports whether a filter Trims.
func (v *View) Trimmed() bool {
	return slices.ContainsFunc(v.Filters, func(f Filter) bool { return f.Trims })
}

// TrainIDs is the trains in view.
func (v *View) TrainIDs() array.Array {
	return array.Compute(array.Uint64, int64(len(v.Trains)), func(i int64) (uint64, error) { return v.Trains[i], nil })
}

type timestampsKey work.ID

// Nanoseconds is the time of each train in view, or 0.
func (v *View) Nanoseconds() ([]uint64, error) {
	return cache.Load(v.Whole.Cache, cache.Metadata, timestampsKey(v.ID), func() ([]uint64, int64, error) {
		nanoseconds := make([]uint64, len(v.Trains))
		return nanoseconds, v.Weight(), v.Whole.Details.Timestamps(v.Trains, nanoseconds)
	})
}

// Timestamps is Nanoseconds as NumPy has them. It reads nothing until it is read.
func (v *View) Timestamps() array.Array {
	return array.Compute(array.Timestamp, int64(len(v.Trains)), func(i int64) (uint64, error) {
		nanoseconds, err := v.Nanoseconds()
		if err != nil || nanoseconds[i] == 0 || nanoseconds[i] > math.MaxInt64 {
			return 1 << 63, err // NaT
		}
		return nanoseconds[i], nil
	})
}

// Bind is the filters of one index group, in some trains.
func Bind(ctx context.Context, filters []Filter, source *Source, group string, trains []uint64, scope labelled.Scope) (all []index.Filter, err error) {
	for _, filter := range filters {
		bound := &index.Filter{Depends: index.OnTrain}
		if filter.Partner != nil {
			bound.Partner, err = filter.Partner(ctx, trains, scope)
		} else {
			bound, err = filter.For(source, group)
		}
		if err != nil {
			return nil, err
		}
		if bound != nil {
			all = append(all, *bound)
		}
	}
	return all, nil
}

// choose returns an index group's index, and what the view keeps of it among those trains.
func (v *View) choose(ctx context.Context, trains []uint64, oneTrain bool, source *Source, group string) (*index.Index, index.Choice, error) {
	source = v.adapt(source)
	filters, err := Bind(ctx, v.Filters, source, group, trains, labelled.Scope{Partial: v.Partial, OneTrain: oneTrain})
	if err != nil {
		return nil, index.Choice{}, err
	}
	x, err := v.index(ctx, trains, source, group)
	return x, index.Choice{Trains: trains, ValidOnly: v.ValidOnly, Filters: filters}, err
}

type rowsKey struct {
	view, source work.ID
	group        string
}

// Rows is what the view keeps of one index group.
func (v *View) Rows(ctx context.Context, source *Source, group string) (*index.Rows, error) {
	return work.Load(ctx, v.Whole.Cache, rowsKey{v.ID, source.ID, group}, func() (*index.Rows, int64, error) {
		rows, err := v.rowsOf(ctx, v.Trains, false, source, group)
		if err != nil {
			return nil, 0, err
		}
		return rows, rows.Weight(), nil
	})
}

func (v *View) rowsOf(ctx context.Context, trains []uint64, oneTrain bool, source *Source, group string) (*index.Rows, error) {
	x, choice, err := v.choose(ctx, trains, oneTrain, source, group)
	if err != nil {
		return nil, err
	}
	rows, err := x.Select(ctx, choice)
	if err != nil {
		return nil, err
	}
	rows.Lost = cmp.Or(source.Lost, rows.Lost)
	if composite, ok := v.adapt(source).Backend.(Composite); ok && rows.Lost == nil {
		rows.Lost = composite.Unsound(trains)
	}
	return rows, nil
}

// Tally is the size of an index group in a view.
type Tally struct {
	Trains, Entries int64 // Trains counts those with entries
	Lost            error // why there may be more
}

// Tally is for when Rows of many sources would flood the cache. It also visits the trains that
// have entries, as ranges of positions in the view, unless visit is nil.
func (v *View) Tally(ctx context.Context, source *Source, group string, visit func(lo, hi int)) (Tally, error) {
	x, choice, err := v.choose(ctx, v.Trains, false, source, group)
	if err != nil {
		return Tally{}, err
	}
	tally := Tally{Lost: cmp.Or(source.Lost, x.LostAmong(v.Trains))}
	unpaired, err := x.Count(ctx, choice, func(lo, hi int, count int64) {
		tally.Trains, tally.Entries = tally.Trains+int64(hi-lo), tally.Entries+count*int64(hi-lo)
		if visit != nil {
			visit(lo, hi)
		}
	})
	tally.Lost = cmp.Or(tally.Lost, unpaired)
	return tally, err
}

// Incomplete refuses what would be shorter than it should be, unless @partial asks for that.
func (v *View) Incomplete(lost error) error {
	if cause := cmp.Or(lost, v.Lost); cause != nil && !v.Partial {
		kind := fault.ErrUnreadable
		if errors.Is(cause, ErrNoArray) {
			kind = fault.ErrUnsupported
		}
		return fault.New(kind, "data is missing, so this would be too short; put @partial in the path for what is left: %w", cause)
	}
	return nil
}
