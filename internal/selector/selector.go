// Package selector has the table of the names that narrow a view. Each is a function on
// trains, on entries or on values.
package selector

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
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

	row   Row
	apply Func
}

var commaAndSpaces = regexp.MustCompile(`, +`)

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
	s = Selector{Name: row.Name, Argument: argument, Text: text, row: row}
	if strings.Contains(argument, ", ") && slices.ContainsFunc(row.Forms(), func(form string) bool { return strings.Contains(form, ",") }) {
		s.Argument = commaAndSpaces.ReplaceAllString(argument, ",")
	}
	switch {
	case row.Places&place == 0:
		return s, s.misplaced()
	case row.Argument == None && hasArgument:
		err = errors.New("it takes no argument")
	case argument == "" && (row.Argument == Required || hasArgument):
		err = errors.New("it needs an argument")
	default:
		s.apply, err = row.Parse(s)
	}
	if err != nil {
		s.apply = nil
		return s, s.miswritten(err)
	}
	return s, nil
}

// Apply is the view under a selector. A selector that does not fit the values fails here, where it is written.
func Apply(ctx context.Context, v view.View, text string) (Narrowed, error) {
	s, err := Parse(text, PlaceOf(v))
	var next Narrowed
	if err == nil {
		next, err = s.narrow(ctx, v)
	}
	return next, s.cured(err, v)
}

func (s Selector) narrow(ctx context.Context, v view.View) (_ Narrowed, err error) {
	switch {
	case v.Selectors >= MaxInPath:
		return Narrowed{}, s.Invalid(fmt.Errorf("a path may have at most %d selectors; export this view, and go on from the copy", MaxInPath))
	case v.Dataset != nil && v.Dataset.Entries.Values == nil:
		return Narrowed{}, s.Invalid(errors.New("the dataset has a null dataspace"))
	}
	next := Narrowed{View: v}
	next.Selectors++
	if v.Run != nil {
		next.Run = new(*v.Run)
	}
	if err := s.apply(ctx, &next); err != nil {
		return next, err
	}
	next.View, err = next.Renamed(inputs.Used(ctx).Mix(v.ID.With(s.Text)))
	for i := len(v.Steps); i < len(next.Steps); i++ {
		next.Steps[i].Selector = s.Text
	}
	if err == nil && len(next.Steps) > len(v.Steps) && PlaceOf(v)&overValues != 0 {
		err = s.withOrder(ctx, next.Check(ctx), next.View, len(v.Steps))
	}
	return next, err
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
