package hdf

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"runfs/hdf/internal/format"
	"runfs/hdf/internal/saturate"
)

// Attribute is a named value on an object.
type Attribute struct {
	Name   string
	Shape  []int64 // empty for a scalar
	Null   bool    // a null dataspace
	Values Values
	Err    error
}

// Attributes are sorted by name. One that cannot be read has Err set, and spoils no other.
// Its Name is empty if even that is lost.
func (o *Object) Attributes() ([]Attribute, error) {
	const overhead = 256
	header, err := o.header()
	if err != nil {
		return nil, o.failure(err)
	}
	var attributes []Attribute
	room := budget(maxValueBytes)
	err = o.file.source.Attributes(header, func(stored format.Attribute) error {
		if err := room.spend(overhead + stored.Cost); err != nil {
			return err
		}
		a := Attribute{Name: stored.Name, Shape: stored.Space.Shape, Null: stored.Space.Null, Err: stored.Err}
		if a.Err == nil {
			a.Values, a.Err = o.attributeValues(stored, &room)
		}
		if a.Err != nil {
			a.Err = o.failure(fmt.Errorf("attribute %q: %w", a.Name, a.Err))
		}
		attributes = append(attributes, a)
		return nil
	})
	if err != nil {
		return nil, o.failure(err)
	}
	slices.SortStableFunc(attributes, func(a, b Attribute) int { return strings.Compare(a.Name, b.Name) })
	return attributes, nil
}

func (o *Object) attributeValues(stored format.Attribute, room *budget) (Values, error) {
	c, err := newCodec(stored.Type)
	if err != nil {
		return Values{}, err
	}
	if _, err := extentOf(stored.Space); err != nil {
		return Values{}, err
	}
	size := saturate.Mul(stored.Space.Len(), int64(c.Size))
	if err := room.spend(size); err != nil {
		return Values{}, err
	}
	data, collected := make([]byte, size), &parts{room: room}
	if err := c.decodeAll(collected.from(context.Background(), o.file), data, stored.Data); err != nil {
		return Values{}, err
	}
	return Values{c.Type, data, collected.list}, nil
}
