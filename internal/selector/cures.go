package selector

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"runfs/internal/fault"
	"runfs/internal/view"
)

// An error says what is wrong and, after a semicolon, what to do.
const (
	cureMark    = "; "
	generalCure = "the file @help in the same folder has the selectors that work there, with examples"
	slashCure   = "a / ends a selector, so in a REF write + for each /"
)

var furtherCauses = strings.NewReplacer("; and ", " ", "; nor ", " ")

// Invalid is the error for a selector that is well written, but cannot be applied.
func (s Selector) Invalid(cause error) error {
	return fault.New(fault.ErrInvalid, "%s: %w", s.Text, cause)
}

// explained is Invalid for an error of that kind. It leaves others, such as a failed read, as they are.
func (s Selector) explained(err error) error {
	if errors.Is(err, fault.ErrInvalid) {
		return s.Invalid(err)
	}
	return err
}

// miswritten is the error for an argument that cannot be parsed. It shows the right form.
func (s Selector) miswritten(cause error) error {
	if slices.Contains(s.row.Forms(), s.Text) {
		return s.Invalid(fmt.Errorf("%w; put your own words in place of the capitals", cause))
	}
	return s.Invalid(fmt.Errorf("%w; write %s", cause, s.row.Form))
}

func (s Selector) misplaced() error {
	return s.Invalid(fmt.Errorf("it belongs in the folder of %s; move it to such a place in the path", s.row.Places))
}

// cured adds what to do to the error of a selector in a view, where the cause does not say.
func (s Selector) cured(err error, v view.View) error {
	switch {
	case !errors.Is(err, fault.ErrInvalid):
		return err
	case s.isCutAtSlash(v) && (s.apply == nil || view.Lacks(err) || errors.Is(err, view.ErrIsSource)):
		return fmt.Errorf("%w; %s", err, slashCure)
	case !strings.Contains(furtherCauses.Replace(err.Error()), cureMark):
		return fmt.Errorf("%w; %s", err, generalCure)
	}
	return err
}

// isCutAtSlash reports whether the argument ends in what may be the start of a path to a key.
func (s Selector) isCutAtSlash(v view.View) bool {
	if !s.row.TakesREF() || s.row.Places&PlaceOf(v) == 0 || !strings.Contains(s.Text, "=") {
		return false
	}
	start := strings.ReplaceAll(s.Argument[strings.LastIndex(s.Argument, ",")+1:], "+", "/") + "/"
	if v.Run == nil {
		return !strings.Contains(s.Argument, ",")
	}
	return slices.ContainsFunc(append(v.Run.Whole.SourceNames(), "detectors", "pulses"), func(source string) bool {
		return strings.HasPrefix(source+"/", start)
	})
}

// withOrder adds that a selector would fit before an earlier one, if it would. Its steps are those from first on.
func (s Selector) withOrder(ctx context.Context, err error, v view.View, first int) error {
	if !errors.Is(err, fault.ErrInvalid) || s.row.TakesREF() {
		return err
	}
	for i, step := range slices.Backward(v.Steps[:first]) {
		sooner := v
		sooner.Steps = slices.Concat(v.Steps[:i], v.Steps[first:])
		if v.Run != nil {
			sooner.Run = new(*v.Run)
		}
		sooner, failure := sooner.Renamed(v.ID.With("sooner").WithNumber(uint64(i)))
		if failure == nil && sooner.Check(ctx) == nil {
			return fmt.Errorf("%w; order matters: selectors apply from left to right, so move it before %s", err, step.Selector)
		}
	}
	return err
}
