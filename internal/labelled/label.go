package labelled

import (
	"strconv"

	"runfs/internal/array"
)

// Label is what is said of values.
type Label struct {
	Units, UnitsName string
	Attributes       Attributes // may be nil
}

// Attributes are named values that came with the data.
type Attributes interface {
	// Text is an attribute that is one string.
	Text(name string) (string, bool)
	// Numbers is an attribute of real numbers, flattened.
	Numbers(name string) ([]float64, bool)
	// Values returns those that can be read, as values for JSON, and why the others cannot.
	Values() (values map[string]any, failures map[string]string)
}

// Scale is how values stand to the units of their label. The zero Scale is a factor of 1.
type Scale struct {
	HasFactor bool
	Factor    float64 // openPMD's unitSI
	Name      string  // of the unit that the factor makes, such as eV; may be empty
	Settled   bool    // @si has been applied, or leaves these values alone
	Unitless  bool    // a selector has left no units, so that @si has no meaning
	Mixed     bool    // the factor differs between entries
}

func (s Scale) factor() float64 {
	if s.HasFactor {
		return s.Factor
	}
	return 1
}

// Describe is the label with the units as the values have them, any factor in front.
// Values with different factors have no one unit.
func (e Entries) Describe() (label Label, err error) {
	if e.Label != nil {
		label, err = e.Label()
	}
	switch factor := e.Scale.factor(); {
	case e.Scale.Mixed:
		label.Units = ""
	case label.Units != "" && e.Scale.Name != "":
		label.Units = e.Scale.Name
	case label.Units != "" && factor != 1:
		label.Units = strconv.FormatFloat(factor, 'g', -1, 64) + " " + label.Units
	}
	return label, err
}

// WithoutUnits is for values that are no longer in the units of their label.
func (e Entries) WithoutUnits() Entries {
	if read := e.Label; read != nil {
		e.Label = func() (Label, error) {
			label, err := read()
			return Label{Attributes: label.Attributes}, err
		}
	}
	return e
}

// WithoutScale is WithoutUnits, and rules out a later @si. Stretches that differed in their factor still do.
func (e Entries) WithoutScale() Entries {
	e.Scale.Unitless = true
	return e.WithoutUnits()
}

// Zip is the scale of values that were combined with others.
func (s Scale) Zip(operator array.Operator, other Scale) Scale {
	switch operator {
	case array.Times:
		s.HasFactor, s.Factor = true, s.factor()*other.factor()
	case array.Over:
		s.HasFactor, s.Factor = true, s.factor()/other.factor()
	}
	return s
}

// Matches reports whether two scales have one factor, as far as they still have a meaning.
func (s Scale) Matches(other Scale) bool {
	return s.Unitless || other.Unitless || s.factor() == other.factor()
}
