package openpmd

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// settleConstants gives constants the shapes that they lack, or that a species' records contradict.
func (s scan) settleConstants() {
	stored := s.storedLengths()
	for _, c := range s.found {
		if !s.isMesh && c.isConstant && !c.shapeless && c.err == nil {
			c.err = stored.impose(c)
		}
	}
	for _, c := range s.found {
		if c.shapeless && c.err == nil {
			c.err = s.borrowShape(c)
		}
	}
}

// lengths is what the datasets of a species say of its number of particles. Each is listed once.
type lengths struct {
	all, ofPosition []int64
	unknown         error // why a dataset does not say
}

func (s scan) storedLengths() (l lengths) {
	for _, name := range slices.Sorted(maps.Keys(s.found)) {
		switch c := s.found[name]; {
		case c.isConstant:
		case c.err != nil:
			l.unknown = cmp.Or(l.unknown, c.err)
		case len(c.shape) > 0:
			l.all = append(l.all, c.count)
			if strings.HasPrefix(name, "position.") {
				l.ofPosition = append(l.ofPosition, c.count)
			}
		}
	}
	slices.Sort(l.all)
	slices.Sort(l.ofPosition)
	l.all, l.ofPosition = slices.Compact(l.all), slices.Compact(l.ofPosition)
	return l
}

// impose overrules the declared length, which some codes get wrong. Where the datasets
// differ, the constant keeps a length that one of them has, or else goes with the positions.
func (l lengths) impose(c *component) error {
	length := l.ofPosition
	switch {
	case len(l.all) == 0 && l.unknown != nil:
		return c.file.Damaged("the length of the constant %s is not known: %w", c.path, l.unknown)
	case len(l.all) == 0 || slices.Contains(l.all, c.count):
		return nil
	case len(l.all) == 1:
		length = l.all
	case len(length) != 1:
		return c.file.Damaged("the constant %s declares %d particles, but the datasets beside it have %v", c.path, c.count, l.all)
	}
	c.shape = slices.Concat(length, c.form.Shape)
	return c.countEntries(false)
}

// borrowShape gives a constant the shape that the rest of its mesh or species agrees on.
func (s scan) borrowShape(c *component) error {
	var shapes [][]int64
	for _, other := range s.found {
		if !other.shapeless && other.err == nil && (!s.isMesh || other.record == c.record && !other.null) {
			shapes = append(shapes, other.shape)
		}
	}
	if shapes = slices.CompactFunc(shapes, slices.Equal); len(shapes) != 1 {
		return c.file.Damaged("the constant %s has no shape, and the components beside it do not give one", c.path)
	}
	c.shape = shapes[0]
	return c.countEntries(s.isMesh)
}
