package exdf

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"runfs/cache"
	"runfs/internal/fault"
	"runfs/internal/h5"
	"runfs/internal/work"
)

type problemsKey work.ID

// findings is what a look at all of a file's indexes and datasets shows.
type findings struct {
	lines []string
	keys  []keyDigest // for each item of the source list
}

// problems is kept by file, so that a growing run checks only what is new.
func (f *File) problems() findings {
	found, err := cache.Load(f.Cache(), cache.Metadata, problemsKey(f.ID()), func() (findings, int64, error) {
		found, err := h5.Remember(f.File, "findings", f.findProblems)
		if err != nil {
			err = &passingError{err, found}
		}
		return found, int64(256*len(found.lines) + 16*len(found.keys)), err
	})
	if passing, ok := errors.AsType[*passingError](err); ok {
		return passing.found
	}
	if err != nil {
		return findings{lines: []string{err.Error()}}
	}
	return found
}

// passingError carries findings that must not be kept, since one of them may pass.
type passingError struct {
	error
	found findings
}

func (f *File) findProblems() (found findings, passing error) {
	// The quick answer for most files, which keeps their headers from pushing all else out of the cache.
	sound := f.HoldsAside(func(aside *h5.File) bool {
		found, _ = (&File{File: aside, summary: f.summary}).examine()
		return len(found.lines) == 0
	})
	if !sound {
		found, passing = f.examine()
	}
	found.lines = append(f.orderProblems(), found.lines...)
	return found, passing
}

// examine opens every dataset. Its error is a problem that may pass, and is among the lines too.
func (f *File) examine() (found findings, passing error) {
	report := func(source string, problems []error) {
		for _, err := range problems {
			found.lines = append(found.lines, fmt.Sprintf("source %s: %v", source, err))
			if !fault.IsMalformed(err) {
				passing = err
			}
		}
	}
	found.keys = make([]keyDigest, len(f.list))
	for i, item := range f.list {
		digest, problems := f.indexProblems(item)
		if len(problems) == 0 {
			found.keys[i] = digest
		}
		report(item.source, problems)
	}
	f.examineUnlisted(report)
	return found, passing
}

func (f *File) sourceNames() string {
	var all []string
	for _, item := range f.list {
		all = append(all, item.source)
	}
	slices.Sort(all)
	return abridge(slices.Compact(all))
}

func abridge[T any](items []T) string {
	const shown = 8
	texts := make([]string, min(len(items), shown))
	for i := range texts {
		texts[i] = fmt.Sprint(items[i])
	}
	if len(items) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(texts, ", "), len(items)-shown)
	}
	return strings.Join(texts, ", ")
}

const repeatRule = "the copy that is not suspect counts, or else the first"

func (f *File) orderProblems() []string {
	var lines, steps []string
	ids := f.trains.all()
	for i := 1; i < len(ids); i++ {
		if ids[i] < ids[i-1] {
			steps = append(steps, fmt.Sprintf("%d after %d", ids[i], ids[i-1]))
		}
	}
	if steps != nil {
		lines = append(lines, fmt.Sprintf("%s: train IDs out of order (%s), for %s; they are shown sorted",
			f.Location, abridge(steps), f.sourceNames()))
	}
	var repeated []uint64
	sorted := slices.Sorted(slices.Values(ids))
	for i := 1; i < len(sorted); i++ {
		if sorted[i] == sorted[i-1] {
			repeated = append(repeated, sorted[i])
		}
	}
	if repeated != nil {
		lines = append(lines, fmt.Sprintf("%s: repeated train IDs (%s), for %s; %s",
			f.Location, abridge(slices.Compact(repeated)), f.sourceNames(), repeatRule))
	}
	return lines
}

func (f *File) indexProblems(item listed) (digest keyDigest, problems []error) {
	if f.trains.len() == 0 {
		return digest, nil
	}
	r, err := f.readRows(item.indexPath())
	if err != nil {
		return digest, []error{err}
	}
	if r.fault != nil {
		problems = append(problems, r.fault)
	}
	needed := r.end(len(r.count))
	digest = keyDigest{known: true, hasRows: needed > 0}
	err = f.eachKey(item, func(d *h5.Dataset, err error) {
		if err == nil {
			digest.add(d)
		}
		if err == nil && d.Rows() < needed {
			err = f.Damaged("the index points past the data from train %d on: %s has %d rows, and %d are needed",
				f.trains.all()[r.within(d.Rows())], d.Path(), d.Rows(), needed)
		}
		if err == nil {
			err = d.MissingSource()
		}
		if err != nil {
			problems = append(problems, err)
		}
	})
	if err != nil {
		problems = append(problems, err)
	}
	return digest, problems
}

// repeatsBetweenFiles looks once at each set of files, which all of an aggregator's sources share.
func (d *details) repeatsBetweenFiles() []string {
	var lines []string
	sharing := map[string][]string{}
	for _, name := range sortedKeys(d.sources) {
		var files strings.Builder
		for _, f := range d.sources[name].files {
			files.WriteString(f.Name() + "/")
		}
		sharing[files.String()] = append(sharing[files.String()], name)
	}
	for _, set := range sortedKeys(sharing) {
		holder := map[uint64]*File{}
		for _, f := range d.sources[sharing[set][0]].files {
			var repeated []uint64
			var earlier *File
			for _, train := range f.trains.all() {
				if other := holder[train]; other != nil && other != f {
					repeated, earlier = append(repeated, train), other
				}
				holder[train] = f
			}
			if repeated != nil {
				lines = append(lines, fmt.Sprintf("%s: repeated train IDs (%s), also in %s, for %s; %s",
					f.Location, abridge(repeated), earlier.Name(), abridge(sharing[set]), repeatRule))
			}
		}
	}
	return lines
}
