package openpmd

import (
	"slices"
	"strings"

	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/labelled"
	"runfs/internal/run"
)

const position, positionOffset = "position", "positionOffset"

// Absolute is run.Positioned.Absolute.
func (s species) Absolute(name string, stored run.Key) run.Key {
	record, _, _ := strings.Cut(name, ".")
	absolute, ok := stored.(run.Stored)
	if record != position || !ok {
		return stored
	}
	absolute.Parts = positions{absolute.Parts, s.source, positionOffset + name[len(position):]}
	return absolute
}

// positions is a component of position with its offset added, in metres.
type positions struct {
	run.Parts
	source *source
	offset string // its key
}

func (p positions) Form(part int) run.Form {
	form := p.Parts.Form(part)
	form.Element.DType, form.Scale = array.Float64, labelled.Scale{Settled: true}
	return form
}

func (p positions) Open(part int) (array.Array, error) {
	relative, err := p.Parts.Open(part)
	if err == nil {
		relative, err = p.inMetres(relative, p.Parts.Form(part))
	}
	if err != nil {
		return nil, err
	}
	c, err := p.offsetIn(part)
	if err != nil || c == nil {
		return relative, err
	}
	offset, err := c.open()
	if err == nil {
		offset, err = p.inMetres(offset, c.form)
	}
	if err != nil {
		return nil, err
	}
	if !slices.Equal(offset.Shape(), relative.Shape()) {
		return nil, c.file.Damaged("%s has the shape %v, and the positions have %v", c.path, offset.Shape(), relative.Shape())
	}
	return array.Zip(relative, array.Plus, offset), nil
}

func (p positions) inMetres(values array.Array, form run.Form) (array.Array, error) {
	if !values.DType().IsReal() {
		return nil, fault.New(fault.ErrUnreadable, "%s: positions and their offsets must be real numbers", p.source.name)
	}
	return array.Scale(values, form.Scale.Factor), nil
}

// offsetIn is nil for an iteration that has no offsets at all.
func (p positions) offsetIn(part int) (*component, error) {
	components, err := p.source.iterations[part].components(p.source.name)
	if c := components[p.offset]; c != nil {
		return c, c.err
	}
	for name, c := range components {
		if record, _, _ := strings.Cut(name, "."); record == positionOffset {
			return nil, c.file.Damaged("%s has no readable %s", c.record, p.offset)
		}
	}
	return nil, err
}
