package openpmd

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"runfs/cache"
	"runfs/internal/array"
	"runfs/internal/datafile"
	"runfs/internal/fault"
	"runfs/internal/index"
	"runfs/internal/labelled"
	"runfs/internal/run"
)

// component is one key in one iteration.
type component struct {
	file         *File
	path, record string
	shape        []int64
	constant     []byte // nil for a dataset
	isConstant   bool   // even if its value cannot be read
	null         bool   // a dataset with a null dataspace, which has no entries
	shapeless    bool   // a constant that leaves its shape to its siblings
	form         run.Form
	axes         []run.MeshAxis // nil for particles
	count        int64          // of entries
	err          error          // why it cannot be read
}

type componentsKey struct {
	file datafile.File
	path string
}

// components is the keys of a source in this iteration.
func (it *iteration) components(source string) (map[string]*component, error) {
	path, ok := it.groups[source]
	if !ok {
		return nil, nil
	}
	key := componentsKey{it.file.File, path}
	return cache.Load(it.file.Cache(), cache.Metadata, key, func() (map[string]*component, int64, error) {
		s := scan{file: it.file, isMesh: source == meshes, found: map[string]*component{}}
		records, err := it.file.Children(path)
		for _, record := range records {
			if err == nil && (s.isMesh || record != "particlePatches") {
				err = s.visit(record, path+"/"+record, path+"/"+record)
			}
		}
		s.settleConstants()
		for _, c := range s.found {
			if err == nil && s.isMesh && c.err == nil {
				err = c.readAxes()
			}
		}
		return s.found, int64(768 * (1 + len(s.found))), err
	})
}

type scan struct {
	file   *File
	isMesh bool
	found  map[string]*component
}

// visit adds a component, or the components of a record.
func (s scan) visit(name, path, record string) error {
	c := &component{file: s.file, path: path, record: record}
	isComponent, err := c.read(s.isMesh)
	if err != nil && !fault.IsMalformed(err) {
		return err
	}
	if isComponent || err != nil {
		c.err, c.form.Scale.Settled = err, !s.isMesh && name == "id"
		if s.found[name] == nil {
			s.found[name] = c
		}
		return nil
	}
	if path != record {
		return nil
	}
	children, err := s.file.Children(path)
	for _, child := range children {
		if err == nil {
			err = s.visit(name+"."+child, path+"/"+child, record)
		}
	}
	return err
}

func (c *component) read(isMesh bool) (isComponent bool, err error) {
	attributes, err := c.file.Attributes(c.path)
	if err != nil {
		return false, err
	}
	isDataset, err := c.file.IsDataset(c.path)
	if err != nil {
		return false, err
	}
	isConstant := attributes.Has("value")
	if !isConstant && !isDataset && attributes.MayHave("value") {
		// An empty group that has lost an attribute was presumably a constant.
		children, err := c.file.Children(c.path)
		isConstant = err != nil || len(children) == 0
	}
	if isDataset {
		err = c.readDataset()
	} else if isConstant {
		c.isConstant, err = true, c.readConstant(attributes)
	} else {
		return false, nil
	}
	if err != nil {
		return true, err
	}
	return true, cmp.Or(c.countEntries(isMesh), c.readUnitSI(attributes))
}

func (c *component) countEntries(isMesh bool) error {
	c.form.Shape, c.count = c.shape, 1
	if !isMesh && len(c.shape) > 0 {
		c.form.Shape, c.count = c.shape[1:], c.shape[0]
	}
	if c.null {
		c.count = 0
	}
	if c.count > index.MaxCount {
		return c.file.Damaged("%s claims %d particles", c.path, c.count)
	}
	return nil
}

func (c *component) readDataset() error {
	d, err := c.file.Dataset(c.path)
	if err != nil {
		return err
	}
	form := d.Form()
	if c.form.Element, c.shape, c.null = form.Element, form.Shape, form.Null; c.null {
		c.shape = append([]int64{0}, form.Shape...)
	} else if err := array.CheckSize(form.Element.DType, form.Shape); err != nil {
		return fmt.Errorf("%s: %s: %w", c.file.Identify().Location, c.path, err)
	}
	return nil
}

func (c *component) readConstant(attributes datafile.Attributes) error {
	element, value, ok := attributes.Fixed("value")
	if !ok || len(value) != element.DType.Size {
		return c.file.Damaged("the value of the constant %s cannot be read as one number", c.path)
	}
	c.form.Element, c.constant = element, value
	if c.shapeless = !attributes.MayHave("shape"); c.shapeless {
		return nil
	}
	extents, ok := attributes.Numbers("shape")
	for _, extent := range extents {
		ok = ok && extent >= 0 && extent < 1<<53 && extent == math.Trunc(extent)
		c.shape = append(c.shape, int64(extent))
	}
	if !ok || array.CheckSize(element.DType, c.shape) != nil {
		return c.file.Damaged("the constant %s has no valid shape", c.path)
	}
	return nil
}

func (c *component) readUnitSI(attributes datafile.Attributes) error {
	c.form.Scale.HasFactor, c.form.Scale.Factor = true, 1
	if !attributes.MayHave("unitSI") {
		return nil
	}
	factor, ok := attributes.Numbers("unitSI")
	if !ok || len(factor) != 1 {
		return c.file.Damaged("the unitSI of %s cannot be read as one number", c.path)
	}
	c.form.Scale.Factor = factor[0]
	return nil
}

func (c *component) describe() (run.Description, error) {
	attributes, err := c.file.Attributes(c.record, c.path)
	if err != nil {
		return run.Description{Path: c.path}, err
	}
	powers, _ := attributes.Numbers("unitDimension")
	return run.Description{Path: c.path, Label: labelled.Label{Attributes: attributes, Units: units(powers)}}, nil
}

// units writes the powers of the seven SI base units.
func units(powers []float64) string {
	base := []string{"m", "kg", "s", "A", "K", "mol", "cd"}
	if len(powers) != len(base) {
		return ""
	}
	var terms []string
	for i, power := range powers {
		switch power {
		case 0:
		case 1:
			terms = append(terms, base[i])
		default:
			terms = append(terms, base[i]+"^"+strconv.FormatFloat(power, 'g', -1, 64))
		}
	}
	return strings.Join(terms, " ")
}

// open returns the component's entries, along a first axis.
func (c *component) open() (array.Array, error) {
	shape := append([]int64{c.count}, c.form.Shape...)
	if c.constant != nil || c.null {
		return array.Constant(c.form.Element.DType, shape, c.constant), nil
	}
	d, err := c.dataset()
	if err != nil {
		return nil, err
	}
	return array.Reshape(d.Select(array.Whole(c.shape)), shape), nil
}

// dataset may have grown since the component was read, but is never less than it.
func (c *component) dataset() (datafile.Dataset, error) {
	if c.constant != nil || c.null {
		return nil, nil
	}
	d, err := c.file.Dataset(c.path)
	if err == nil && !slices.EqualFunc(d.Form().Shape, c.shape, func(now, then int64) bool { return now >= then }) {
		return nil, fault.New(fault.ErrChanged, "%s: %s has shrunk", c.file.Identify().Location, c.path)
	}
	return d, err
}
