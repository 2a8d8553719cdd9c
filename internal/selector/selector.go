// Package selector has the table of the names that narrow a view. Each is a function on
// trains, on entries or on values.
package selector

import (
	"context"
	"errors"
	"strings"

	"runfs/internal/fault"
	"runfs/internal/inputs"
	"runfs/internal/view"
)

// MaxInPath bounds the selectors in one path, since each is applied again for those after it.
const MaxInPath = 100

// Places is a set of the folders in which a selector may stand.
type Places uint8

// The places.
const (
	InRun Places = 1 << iota
	InSource
	InKey
	InDataset
	InGroup
	InRuns // a folder of runs
)

// Argument says whether a selector has a "=" and something after it.
type Argument int

// The choices.
const (
	None Argument = iota
	Required
	Optional
)

// Row describes a selector.
type Row struct {
	Name     string // without the @
	Places   Places
	Argument Argument
	// Parse checks the argument. Its error need only say what is wrong with that.
	Parse func(s Selector) (Func, error)
	Form  string // examples of how to write it
	Help  string
}

// Func applies a selector to v, which is a copy, as is v.Run. An input file must be read here,
// not in a step, so that it is recorded.
type Func func(ctx context.Context, v *Narrowed) error

// Narrowed is a view that a selector has made.
type Narrowed struct {
	view.View
	// Split is set by a selector that makes a folder of parts in place of one view.
	Split *Split
}

// Selector is a selector as it was written.
type Selector struct {
	Name, Argument, Text string

	form  string
	apply Func
}

// Is reports whether a name in a path has the look of a selector.
func Is(name string) bool { return strings.HasPrefix(name, "@") }

// PlaceOf is the kind of folder that a view has.
func PlaceOf(v view.View) Places {
	switch {
	case v.Dataset != nil:
		return InDataset
	case v.Key != nil:
		return InKey
	case v.Source != nil:
		return InSource
	}
	return InRun
}

// Parse reads a selector that stands in a folder of that kind, which is 0 where
// none may. An unknown one is fault.ErrNotFound, and any other fault is fault.ErrInvalid.
func Parse(text string, place Places) (s Selector, err error) {
	row, err := rowOf(text, place)
	if err == nil && !Is(text) {
		err = fault.New(fault.ErrNotFound, "unknown selector %q; did you mean @%s?", text, row.Name)
	}
	if err != nil {
		return s, err
	}
	_, argument, hasArgument := strings.Cut(text, "=")
	s = Selector{Name: row.Name, Argument: argument, Text: text, form: row.Form}
	switch {
	case row.Places&place == 0:
		err = errors.New("it belongs in the folder of " + row.Places.String())
	case row.Argument == None && hasArgument:
		err = errors.New("it takes no argument")
	case argument == "" && (row.Argument == Required || hasArgument):
		err = errors.New("it needs an argument")
	default:
		s.apply, err = row.Parse(s)
	}
	if err != nil {
		return s, s.Invalid(err)
	}
	return s, nil
}

// Apply is the view under a selector. A selector that does not fit the values fails here, where it is written.
func Apply(ctx context.Context, v view.View, text string) (Narrowed, error) {
	s, err := Parse(text, PlaceOf(v))
	switch {
	case err != nil:
		return Narrowed{}, err
	case v.Selectors >= MaxInPath:
		return Narrowed{}, fault.New(fault.ErrInvalid, "%s: a path may have at most %d selectors", text, MaxInPath)
	case v.Dataset != nil && v.Dataset.Entries.Values == nil:
		return Narrowed{}, s.Invalid(errors.New("the dataset has a null dataspace"))
	}
	next := Narrowed{View: v}
	if next.Selectors++; v.Run != nil {
		next.Run = new(*v.Run)
	}
	if err := s.apply(ctx, &next); err != nil {
		return next, err
	}
	next.View, err = next.Renamed(inputs.Used(ctx).Mix(v.ID.With(text)))
	if err == nil && len(next.Steps) > len(v.Steps) && PlaceOf(v)&overValues != 0 {
		err = next.Check(ctx)
	}
	return next, err
}

// Invalid is the error for a selector that cannot be applied. It shows the right form.
func (s Selector) Invalid(cause error) error {
	return fault.New(fault.ErrInvalid, "%s: %w; write %s", s.Text, cause, s.form)
}

// explained is Invalid for an error of that kind. It leaves others, such as a failed read, as they are.
func (s Selector) explained(err error) error {
	if errors.Is(err, fault.ErrInvalid) {
		return s.Invalid(err)
	}
	return err
}

func (p Places) String() string {
	var names []string
	for bit, name := range []string{"a run", "a source", "a key", "a dataset", "a group", "several runs"} {
		if p&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " or ")
}
