package exdf

import (
	"runfs/internal/datafile"
	"runfs/internal/diskcache"
	"runfs/internal/fault"
	"runfs/internal/h5"
	"runfs/internal/run"
)

// summary is what is read of a file on entering its run. It is plain data, kept under the file's version.
type summary struct {
	version   string
	trains    numberList // in the file's order
	suspect   numberList // positions among those, ascending
	list      []listed
	auxiliary []listed
	notes     []string
}

func read(opened datafile.File, alone bool) (run.File, error) {
	file, ok := opened.(*h5.File)
	if !ok {
		return nil, fault.New(run.ErrOtherLayout, "%s: not an HDF5 file", opened.Identify().Location)
	}
	found, err := h5.Remember(file, "summary", func() (summary, error) { return summariseSparingly(file) })
	f := &File{File: file, summary: found}
	if err == nil && alone {
		err = f.pinSources()
	}
	if err != nil {
		return nil, err
	}
	return f, nil
}

// summariseSparingly leaves a file's headers in the cache only while that has room to spare.
// Those of 10,000 files would fill it, and the collector would do little but scan them.
func summariseSparingly(file *h5.File) (found summary, err error) {
	if kept := file.Cache().Stats(); kept.Bytes > kept.Budget/8 {
		if file.HoldsAside(func(aside *h5.File) bool { found, err = summarise(aside); return err == nil }) {
			return found, nil
		}
	}
	return summarise(file)
}

// summarise reads a file's source list and train IDs.
func summarise(file *h5.File) (summary, error) {
	f := &File{File: file}
	for _, step := range []func() error{f.readSourceList, f.readAuxiliaryList, f.readTrains, f.cutToWritten, f.readFlags} {
		if err := step(); err != nil {
			return summary{}, err
		}
	}
	return f.summary, nil
}

// Weight estimates the memory that the file holds, with its handle.
func (f *File) Weight() int64 {
	return int64(2048 + 16*(cap(f.trains)+cap(f.suspect)) + 128*(len(f.list)+len(f.auxiliary)))
}

// Code is diskcache.Record's. It must cover every field.
func (s *summary) Code(c *diskcache.Coder) {
	c.String(&s.version)
	s.trains.code(c)
	s.suspect.code(c)
	for _, list := range []*[]listed{&s.list, &s.auxiliary} {
		diskcache.List(c, list, func(item *listed) {
			c.String(&item.section)
			c.String(&item.source)
			c.String(&item.group)
		})
	}
	diskcache.List(c, &s.notes, c.String)
}

func (l *numberList) code(c *diskcache.Coder) {
	diskcache.List(c, (*[]numberRange)(l), func(r *numberRange) {
		diskcache.Number(c, &r.first)
		diskcache.Number(c, &r.end)
	})
}

// Code is diskcache.Record's. It must cover every field.
func (found *findings) Code(c *diskcache.Coder) {
	diskcache.List(c, &found.lines, c.String)
	diskcache.List(c, &found.keys, func(k *keyDigest) {
		diskcache.Number(c, &k.names)
		diskcache.Number(c, &k.forms)
		c.Bool(&k.known)
		c.Bool(&k.hasRows)
	})
}
