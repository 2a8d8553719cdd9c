package h5

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"reflect"
	"slices"
	"strings"

	"runfs/hdf"
	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/labelled"
	"runfs/internal/names"
	"runfs/internal/parallel"
	"runfs/internal/work"
)

// meaningOfValues is the attributes on which datasets must agree, to be read as one.
var meaningOfValues = append([]string{"units"}, packingNames...)

// Stack is members of a group, joined along their first axis.
type Stack struct {
	// Entries ends before the first member that is missing, which is then its Refusal.
	Entries labelled.Entries
	Stored  Stored
	First   string   // the name of the first member
	Names   []string // of Stored's datasets
	// MayGoOn says that it is all of an Eiger's files in the group, and that the last is as full as the first.
	MayGoOn bool
}

type member struct {
	name       string
	dataset    *Dataset
	attributes Attributes
	lost       error
	holeBefore error
}

// Stack joins the members whose names start with prefix or, if that is empty, an Eiger's data files.
func (f *File) Stack(ctx context.Context, group *hdf.Object, prefix string) (Stack, error) {
	members, err := f.members(ctx, group, prefix)
	if err != nil {
		return Stack{}, err
	}
	markHoles(members, prefix)
	found := slices.DeleteFunc(slices.Clone(members), func(m member) bool { return m.lost != nil })
	if len(found) == 0 {
		return Stack{}, fault.Unreadable(members[0].lost)
	}
	if err := checkAlike(found, prefix); err != nil {
		return Stack{}, err
	}
	first, taken, singles := found[0].dataset, []string{}, found[0].isSingleImage(prefix)
	asRows := func(a array.Array) array.Array {
		if singles {
			return array.Reshape(a, slices.Concat([]int64{1}, a.Shape()))
		}
		return a
	}
	s := Stack{Stored: Stored{Rank: len(first.HDF.Shape())}, First: members[0].name}
	example := asRows(first.Select(array.Whole(first.Shape)))
	none := array.Whole(example.Shape())
	none[0].Count = 0
	id, arrays := work.ID{}.With("stack", group.Path(), prefix).And(f.ID()), []array.Array{array.Slice(example, none)}
	var lost error
	for _, m := range members {
		if lost = cmp.Or(m.holeBefore, m.lost); lost != nil {
			break
		}
		e := m.dataset.Entries()
		id, arrays, taken = id.And(e.ID), append(arrays, asRows(e.Values)), append(taken, m.name)
		s.Stored.Datasets = append(s.Stored.Datasets, m.dataset)
	}
	s.Names = taken
	label, err := LabelOf(first.HDF.Object())
	label.Attributes = commonAttributes(found)
	s.Entries = labelled.Entries{
		ID: id, Title: strings.TrimSuffix(group.Path(), "/") + "/@stack", Values: array.Concat(arrays), Element: first.Element,
		Label: func() (labelled.Label, error) { return label, nil },
		Info:  []func(map[string]any) error{s.Stored.addFiles},
	}.WithInfo("hdf5_path", group.Path()).WithInfo("members", taken)
	if lost != nil {
		return s.Lacking(lost), err
	}
	s.MayGoOn = endsWithFullFile(members, prefix)
	return s, err
}

// Lacking is the stack once it is known that a member is missing after those that it has.
func (s Stack) Lacking(cause error) Stack {
	s.Entries = s.Entries.WithInfo("incomplete", cause.Error())
	s.Entries.Refusal = fault.New(fault.ErrUnreadable, "a member is missing, so this would be too short; put @partial in the path for what comes before it: %w", cause)
	return s
}

// members is sorted by name, with numbers in their order, and not empty.
func (f *File) members(ctx context.Context, group *hdf.Object, prefix string) ([]member, error) {
	links, err := group.Links()
	if err != nil {
		return nil, err
	}
	links = slices.DeleteFunc(slices.Clone(links), func(link hdf.Link) bool {
		return !strings.HasPrefix(link.Name, prefix) || prefix == "" && !eigerMember.MatchString(link.Name)
	})
	if len(links) == 0 {
		return nil, fault.New(fault.ErrInvalid, "%s has no member named like %q; after the = goes how the names of the members start", group.Path(), cmp.Or(prefix, "data_000001"))
	}
	slices.SortFunc(links, func(a, b hdf.Link) int { return names.CompareNumbered(a.Name, b.Name) })
	members := make([]member, len(links))
	return members, parallel.Each(ctx, len(links), func(i int) error {
		m, err := f.member(group, links[i])
		if fault.IsMalformed(err) || errors.Is(err, fs.ErrNotExist) {
			m.lost, err = fmt.Errorf("%s: %w", m.name, err), nil
		}
		members[i] = m
		return cmp.Or(err, ctx.Err())
	})
}

func (f *File) member(group *hdf.Object, link hdf.Link) (member, error) {
	m := member{name: link.Name}
	object, err := group.Follow(link)
	if err != nil {
		return m, err
	}
	if object.Kind() != hdf.KindDataset {
		return m, fault.New(fault.ErrInvalid, "%q is not a dataset", link.Name)
	}
	if m.dataset, err = f.DatasetOf(object); err == nil {
		m.attributes, err = AttributesOf(object)
	}
	return m, err
}

func checkAlike(members []member, prefix string) error {
	first, rows := members[0], int64(0)
	for _, m := range members {
		d := m.dataset
		switch {
		case d.HDF.Null() || len(d.HDF.Shape()) == 0:
			return fault.New(fault.ErrInvalid, "%q has no axis", m.name)
		case !d.Element.Equal(first.dataset.Element) || !slices.Equal(d.Shape[1:], first.dataset.Shape[1:]),
			first.isSingleImage(prefix) && d.Shape[0] != first.dataset.Shape[0]:
			return fault.New(fault.ErrInvalid, "%q is %s of shape %v, but %q is %s of shape %v",
				first.name, first.dataset.Element.DType.Name(), first.dataset.Shape, m.name, d.Element.DType.Name(), d.Shape)
		}
		for _, name := range meaningOfValues {
			if fmt.Sprint(m.attributes.Value(name)) != fmt.Sprint(first.attributes.Value(name)) {
				return fault.New(fault.ErrInvalid, "%q and %q differ in their attribute %s", first.name, m.name, name)
			}
		}
		rows += d.Shape[0]
		if err := array.CheckSize(d.Element.DType, slices.Concat([]int64{rows}, d.Shape[1:])); err != nil {
			return err
		}
	}
	return nil
}

// commonAttributes leaves out what is true of one member only, such as the numbers of its frames.
func commonAttributes(members []member) Attributes {
	common := maps.Clone(members[0].attributes)
	maps.DeleteFunc(common, func(name string, _ hdf.Attribute) bool {
		return slices.ContainsFunc(members, func(m member) bool {
			return !slices.Contains(meaningOfValues, name) && !reflect.DeepEqual(m.attributes.Value(name), common.Value(name))
		})
	})
	return common
}

func (s Stored) addFiles(info map[string]any) error {
	files := []string{}
	for _, d := range s.Datasets {
		files = append(files, d.Files(0, d.Rows())...)
	}
	slices.Sort(files)
	info["files"] = slices.Compact(files)
	return nil
}
