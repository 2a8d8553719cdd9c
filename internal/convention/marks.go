package convention

import (
	"strings"

	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/format"
	"runfs/internal/labelled"
)

// subject is what may have marks. One of its fields is set.
type subject struct {
	key      *key
	variable *variable
}

// kindsOfMarks is every way to say "nothing here". A kind reports whether it covers its subject, and adds to the marks if so.
var kindsOfMarks = []struct {
	ofKey      func(*key, *found) bool
	ofVariable func(*variable, *found) bool
}{
	{ofKey: xgmPadding},
	{ofVariable: missingValues},
	{ofVariable: validRange},
	{ofVariable: defaultFill},
	{ofVariable: nxmxFrames},
}

// found is the marks so far.
type found struct {
	labelled.Marks
	phrases []string
}

func canHaveMarks(values array.Array) bool {
	return values != nil && values.DType().IsReal() && values.DType().Kind != array.Bool
}

// findMarks is nil if no kind covers the subject. The stored elements are read as t.
func findMarks(stored array.Array, t array.DType, s subject) *labelled.Marks {
	f, covered := found{Marks: labelled.Marks{Stored: stored, By: array.Marking{Type: t}, Bad: array.Marking{Type: t}}}, false
	for _, kind := range kindsOfMarks {
		if s.key != nil && kind.ofKey != nil && kind.ofKey(s.key, &f) ||
			s.variable != nil && kind.ofVariable != nil && kind.ofVariable(s.variable, &f) {
			covered = true
		}
	}
	if !covered {
		return nil
	}
	if f.phrases != nil {
		f.Says = "Not data: " + strings.Join(f.phrases, "; ") + "."
	}
	return &f.Marks
}

// mark adds values, and says what they are.
func (f *found) mark(what string, values ...[]byte) {
	var numbers []string
	for _, value := range values {
		f.By.Values, numbers = append(f.By.Values, value), append(numbers, f.number(value))
	}
	if numbers != nil {
		f.phrases = append(f.phrases, "a stored "+strings.Join(numbers, " or ")+" ("+what+")")
	}
}

func (f *found) number(element []byte) string {
	return string(format.AppendScalar(nil, f.By.Type.Kind, element))
}

// mask adds places, and says what they are.
func (f *found) mask(what string, where array.Array) {
	if f.Masked != nil {
		where = array.Either(f.Masked, where)
	}
	f.Masked, f.phrases = where, append(f.phrases, what)
}

// unknown lets the stored values be read, but nothing be computed from them.
func (f *found) unknown(what string, cause error) {
	f.mask("what "+what+" marks, which cannot be read", array.Failing(array.Boolean, f.Stored.Shape(), unknownMarks(what, cause)))
}

func unknownMarks(what string, cause error) error {
	return fault.New(fault.ErrUnreadable, "%s says which values are not data, so only the stored ones can be read without it: %w", what, cause)
}
