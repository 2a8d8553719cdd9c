package adios

import (
	"maps"
	"slices"
	"time"

	"runfs/bp"
	"runfs/internal/diskcache"
)

func (f *File) diskKey() diskcache.Key {
	return diskcache.Key{Folder: f.Location.Parent().String(), File: f.Name(), Kind: "outline"}
}

// recall is nil unless the index cache has the outline of this version.
func (f *File) recall() *Outline {
	r := &record{&Outline{Attributes: map[string]Timeline{}}}
	if !f.opener.Index.Get(f.diskKey(), f.Info.Version, r) {
		return nil
	}
	return r.Outline
}

// keep is for a sound dataset that is at rest.
func (f *File) keep() {
	isBroken := func(step Step) bool {
		return slices.ContainsFunc(step, func(v *bp.Variable) bool { return v.Err != nil })
	}
	if f.opener.Index == nil || f.active || f.outline.Cut != nil || time.Since(f.Info.ModTime).Abs() <= diskcache.Settled {
		return
	}
	// The files were opened after the stat that gave the version.
	if now, err := Stat(f.Location); err == nil && now.Version == f.Info.Version && !slices.ContainsFunc(f.outline.Steps, isBroken) {
		f.opener.Index.Put(f.diskKey(), f.Info.Version, &record{f.outline})
	}
}

// record is an Outline as a diskcache.Record.
type record struct{ *Outline }

// Code is diskcache.Record's.
func (r *record) Code(c *diskcache.Coder) {
	diskcache.Number(c, &r.weight)
	var before Step
	diskcache.List(c, &r.Steps, func(step *Step) {
		codeStep(c, step, before)
		before = *step
	})
	names := slices.Sorted(maps.Keys(r.Attributes))
	reading := len(names) == 0
	diskcache.List(c, &names, func(name *string) {
		c.String(name)
		timeline := []change(r.Attributes[*name])
		diskcache.List(c, &timeline, func(to *change) {
			diskcache.Number(c, &to.step)
			to.value.code(c)
		})
		if reading {
			r.Attributes[*name] = timeline
		}
	})
}

// codeStep gives a variable that the step before has too as its place there, counted from 1.
func codeStep(c *diskcache.Coder, step *Step, before Step) {
	diskcache.List(c, (*[]*bp.Variable)(step), func(v **bp.Variable) {
		var place int
		if *v != nil {
			if i, found := before.find((*v).Name); found && before[i] == *v {
				place = i + 1
			}
		}
		diskcache.Number(c, &place)
		switch {
		case place > 0 && place <= len(before) && *v == nil:
			*v = before[place-1]
			return
		case *v == nil:
			*v = &bp.Variable{}
		case place > 0:
			return
		}
		c.String(&(*v).Name)
		diskcache.Number(c, &(*v).Kind)
		diskcache.Number(c, &(*v).Type)
		diskcache.List(c, &(*v).Shape, func(length *int64) { diskcache.Number(c, length) })
		c.Bytes(&(*v).Value)
	})
}

func (a *Attribute) code(c *diskcache.Coder) {
	diskcache.Number(c, &a.typ)
	c.Bytes(&a.numbers)
	diskcache.List(c, &a.strings, c.String)
	c.Bool(&a.IsList)
}
