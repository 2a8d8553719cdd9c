package selector

import (
	"context"
	"slices"

	"runfs/internal/labelled"
	"runfs/internal/run/detector"
	"runfs/internal/view"
)

// In is the selectors that may stand in that kind of folder.
func In(place Places) []Row {
	return slices.DeleteFunc(slices.Clone(Table), func(row Row) bool { return row.Places&place == 0 })
}

// Fitting is the selectors that can be applied to a view, given a good argument. It reads no values of a key.
func Fitting(ctx context.Context, v view.View) []Row {
	s := subjectOf(ctx, v)
	if v.Dataset != nil && s.entries.Values == nil {
		return nil
	}
	return slices.DeleteFunc(In(PlaceOf(v)), func(row Row) bool {
		fits, isChoosy := conditions[row.Name]
		return isChoosy && !fits(s)
	})
}

// subject is a view, and the form of its values if it has any.
type subject struct {
	view.View
	entries labelled.Entries
}

func subjectOf(ctx context.Context, v view.View) subject {
	s := subject{View: v}
	switch {
	case v.Key != nil:
		s.entries, _ = v.Empty(ctx) // without values, only the selectors on trains fit
	case v.Dataset != nil:
		s.entries, _ = v.EntriesWithGaps(ctx)
	}
	return s
}

// conditions has the selectors that need more than the right kind of folder.
var conditions = map[string]func(subject) bool{
	"partial": func(s subject) bool { return s.Dataset == nil || s.Dataset.Stacked },
	"where":   subject.hasEntries, "columns": subject.hasEntries,
	"trim": func(s subject) bool {
		return s.hasUnitSI() || s.hasOwnRows() || s.Dataset != nil && s.hasAxes() && s.isAsStored()
	},
	"unfold": subject.hasAxes, "roi": subject.hasAxes,

	"pulses":  func(s subject) bool { return s.hasIDs(detector.Pulse) },
	"cells":   func(s subject) bool { return s.hasIDs(detector.Cell) },
	"modules": subject.isDetector, "min_modules": subject.isDetector,
	"slab": subject.hasAllModules, "assembled": subject.hasAllModules,
	"masked": func(s subject) bool {
		return s.entries.Mask != nil || s.entries.Marks != nil && s.entries.Marks.Says != ""
	},

	"dtype": func(s subject) bool {
		return s.isReal() || s.entries.Values != nil && s.entries.Values.DType().IsNumber()
	},
	"nan": subject.isReal, "levels": subject.isReal,
	"unpack": func(s subject) bool { return s.isReal() && s.isAsStored() },
	"stored": func(s subject) bool { return s.entries.IsPacked() && s.isAsStored() },
	"si":     func(s subject) bool { return s.hasUnitSI() && !s.entries.Scale.Unitless },
	"absolute": func(s subject) bool {
		return s.hasUnitSI() && !slices.ContainsFunc(s.Steps, func(step view.Step) bool { return !step.ToSI })
	},

	"plus": subject.isReal, "minus": subject.isReal, "times": subject.isReal, "over": subject.isReal,
	"sum": subject.reduces, "mean": subject.reduces, "min": subject.reduces, "max": subject.reduces, "histogram": subject.reduces,
	"radial":  func(s subject) bool { return s.isReal() && s.hasAxes() },
	"by":      func(s subject) bool { return s.hasEntries() && len(s.By) < maxGroupings },
	"weights": func(s subject) bool { return s.reduces() && s.Weights == nil },

	"rgb":    func(s subject) bool { return s.isReal() && len(s.shape()) >= 3 && s.shape()[len(s.shape())-1] == 3 },
	"header": func(s subject) bool { return s.isReal() && len(s.shape()) >= 2 },
}

// shape is what @roi indexes.
func (s subject) shape() []int64 {
	switch {
	case s.entries.Values == nil:
		return nil
	case s.Dataset != nil:
		return s.entries.Values.Shape()
	}
	return s.entries.EntryShape()
}

func (s subject) hasAxes() bool    { return len(s.shape()) > 0 }
func (s subject) hasEntries() bool { return s.Dataset == nil || s.hasAxes() }
func (s subject) isReal() bool     { return s.entries.Values != nil && s.entries.Values.DType().IsReal() }
func (s subject) reduces() bool    { return s.isReal() && s.hasEntries() }
func (s subject) hasUnitSI() bool  { return s.Run != nil && s.Run.Whole.Format.HasUnitSI }
func (s subject) isDetector() bool { return detector.Of(s.Source) != nil }

func (s subject) hasAllModules() bool {
	return s.isDetector() && s.entries.Values != nil && detector.Of(s.Source).HasImages(s.entries)
}

func (s subject) isAsStored() bool {
	return !slices.ContainsFunc(s.Steps, func(step view.Step) bool { return !step.OnlyCuts })
}

func (s subject) hasIDs(id detector.ID) bool {
	key := ""
	if s.Key != nil {
		key = s.Key.Name
	}
	return detector.CheckIDs(s.Source, key, id) == nil
}
