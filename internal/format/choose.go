package format

import (
	"context"
	"errors"
	"slices"
	"strings"

	"runfs/internal/fault"
	"runfs/internal/labelled"
)

// Names is those of the formats that a user can choose.
func Names() (all []string) {
	for _, f := range Formats {
		if f.Name != "" {
			all = append(all, f.Name)
		}
	}
	return all
}

// Named is the format that a user chose.
func Named(name string) (*Format, error) {
	if i := slices.IndexFunc(Formats, func(f *Format) bool { return f.Name == name }); i >= 0 && name != "" {
		return Formats[i], nil
	}
	return nil, fault.New(fault.ErrInvalid, "there is no format %q; write one of %s", name, strings.Join(Names(), ", "))
}

// Holds reports whether the format takes the entries, at their size. It reads no values, and is
// true of those that cannot be read, so that reading shows the cause.
func (f *Format) Holds(ctx context.Context, e labelled.Entries) bool {
	switch {
	case !f.Accepts(e) || f.Fits != nil && !f.Fits(e):
		return false
	case f.Measured || e.IsVariable():
		return true
	}
	_, err := f.Open(ctx, e)
	return !errors.Is(err, fault.ErrTooLarge) && !errors.Is(err, fault.ErrUnsupported)
}

// Holding names the formats that hold the entries.
func Holding(ctx context.Context, e labelled.Entries) []string {
	all := []string{}
	for _, f := range Formats {
		if f.Name != "" && f.Holds(ctx, e) {
			all = append(all, f.Name)
		}
	}
	return all
}

// StandIn is the format for entries that the chosen one cannot hold. All entries have one.
func StandIn(e labelled.Entries) *Format {
	return Formats[slices.IndexFunc(Formats, func(f *Format) bool { return f.ListedForTrains && f.Accepts(e) })]
}

// Headers is the files that describe the format's own, as far as they can.
func (f *Format) Headers(ctx context.Context, e labelled.Entries) []*Format {
	return slices.DeleteFunc(slices.Clone(Formats), func(header *Format) bool { return header.HeaderOf != f || !header.Holds(ctx, e) })
}

// ForVectors is the format of the train IDs and the like that go with values in f.
func (f *Format) ForVectors() *Format {
	if f == RawFormat {
		return f
	}
	return NPYFormat
}

// StandsAlone reports whether the format is one file for other programs, which needs no folder around it.
func (f *Format) StandsAlone() bool { return f.Name != "" && f.File != nil && f.Listed == nil }
