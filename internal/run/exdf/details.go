package exdf

import (
	"context"
	"slices"

	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/parallel"
)

// details is the run.Details of an EXDF run.
type details struct {
	files   []*File
	sources map[string]*source
}

// Timestamps reads only files that have a train whose time is not yet known.
func (d *details) Timestamps(trains, nanoseconds []uint64) error {
	var failure error
	var unread []numberList
	hasUnknown := func(l numberList) bool { return l.meets(trains, func(at int) bool { return nanoseconds[at] == 0 }) }
	for _, f := range d.files {
		if !hasUnknown(f.trains) {
			continue
		}
		times, err := f.timestamps()
		if err != nil {
			failure, unread = err, append(unread, f.trains)
		}
		ids := f.trains.all()
		for _, suspect := range []bool{false, true} {
			for i, time := range times {
				if at, found := slices.BinarySearch(trains, ids[i]); found && nanoseconds[at] == 0 && f.isSuspect(i) == suspect {
					nanoseconds[at] = time
				}
			}
		}
	}
	if slices.ContainsFunc(unread, hasUnknown) {
		return failure
	}
	return nil
}

// timestamps may be fewer than the trains. One that is NaT, or before 1970, is 0.
func (f *File) timestamps() ([]uint64, error) {
	d, err := f.uncached("/INDEX/timestamp")
	if fault.IsAbsent(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	kind := d.Element.DType.Kind
	if kind != array.Int && kind != array.Uint {
		return nil, f.Damaged("%s is not a vector of integers", d.Path())
	}
	data, err := f.perTrain(d, array.DType{Kind: kind, Size: 8})
	if err != nil {
		return nil, err
	}
	times := make([]uint64, len(data)/8)
	for i := range times {
		times[i] = uint64(max(0, array.LoadInt(data[8*i:][:8])))
	}
	return times, nil
}

// notOfTheRun is what METADATA says of one file only.
var notOfTheRun = map[string]bool{
	"dataSources": true, "auxiliarySources": true, "dataSourceId": true, "deviceId": true, "root": true, "sequenceNumber": true,
}

func (d *details) Metadata() (map[string]any, error) {
	if len(d.files) == 0 {
		return map[string]any{}, nil
	}
	metadata, err := d.files[0].firstRows("/METADATA", notOfTheRun)
	if err != nil {
		return nil, err
	}
	metadata["dataFormatVersion"] = d.files[0].version
	return metadata, nil
}

func (d *details) Iterations([]uint64) ([]map[string]any, error) { return nil, nil }

func (d *details) Problems(ctx context.Context) []string {
	perFile := make([]findings, len(d.files))
	err := parallel.Each(ctx, len(d.files), func(i int) error {
		perFile[i] = d.files[i].problems()
		return ctx.Err()
	})
	var lines []string
	for _, found := range perFile {
		lines = append(lines, found.lines...)
	}
	lines = slices.Concat(lines, d.repeatsBetweenFiles(), d.changesBetweenFiles(perFile), d.absentGroups())
	if err != nil {
		lines = append(lines, err.Error())
	}
	return lines
}
