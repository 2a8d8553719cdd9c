package tree

import (
	"cmp"
	"context"
	"strings"

	"runfs/internal/datafile"
	"runfs/internal/fault"
	"runfs/internal/format"
	"runfs/internal/names"
	"runfs/internal/run"
	"runfs/internal/run/detector"
	"runfs/internal/run/pulses"
	"runfs/internal/selector"
	"runfs/internal/view"
)

// source is a source's folder.
type source struct{ view.View }

func sourceNode(v view.View) *Node {
	s := source{v}
	return &Node{
		Role: RoleSource, View: &s.View, Lookup: s.lookup, List: s.list, Known: s.known,
		Xattrs: fixedXattrs(Xattr{"user.source", v.Source.Name}, Xattr{"user.origin", v.Source.Origin}),
	}
}

func (s source) items(keyCount int) items {
	all := append(s.detectorItems(), jsonItem("@info.json", s.info), item{"@data.h5", names.File, false, s.hdf5})
	if s.Source.Section == run.ControlSection {
		all = append(all, jsonItem("@run_values.json", s.runValues).listedIf(s.Source.Runs < 2))
		keyCount /= 2 // the timestamps are not in the table
	}
	return append(all, item{"@table.csv", names.File, len(s.Run.Trains)*keyCount <= format.MostListed, s.table})
}

func (s source) runValues(context.Context) (any, error) {
	if s.Source.Runs > 1 {
		return nil, fault.New(fault.ErrInvalid, "%s is in %d joined runs, and each has its own values; read them in each run's folder", s.Source.Name, s.Source.Runs)
	}
	return s.Source.RunValues()
}

func (s source) list(context.Context) (names.Listing, error) {
	keys, err := s.Source.Keys()
	entries := s.items(len(keys)).entries()
	for _, name := range keys {
		entries = append(entries, names.Entry{Name: names.Encode(name), Kind: names.Folder})
	}
	return entries.Sorted(), err
}

func (s source) lookup(ctx context.Context, name string) (*Node, error) {
	if !selector.Is(name) {
		key, err := findKey(s.View, name)
		if err != nil {
			return nil, err
		}
		return valueNode(key), nil
	}
	if strings.HasPrefix(name, entriesStem) {
		return s.entriesTable(ctx, name)
	}
	if all := s.items(0); all.has(name) {
		return all.lookup(ctx, name)
	}
	return narrow(ctx, name, s.View, sourceNode)
}

// findKey is the view of the key of a source that a name in a path stands for.
func findKey(v view.View, name string) (view.View, error) {
	decoded, ok := names.Decode(name)
	if !ok {
		return v, Absent(name)
	}
	full, err := v.Source.FullKey(decoded)
	if err != nil || full == "" {
		return v, cmp.Or(err, fault.ErrNotFound)
	}
	return v.InKey(full)
}

func locations(files []datafile.File) []string {
	list := make([]string, len(files))
	for i, file := range files {
		list[i] = file.Identify().Location.String()
	}
	return list
}

func (s source) info(context.Context) (any, error) {
	keys, err := s.Source.Keys()
	if err != nil {
		return nil, err
	}
	groups, err := s.Source.Groups()
	if err != nil {
		return nil, err
	}
	values, err := s.Source.RunValues()
	if err != nil && !fault.IsMalformed(err) {
		return nil, err
	}
	info := map[string]any{
		"source": s.Source.Name, "section": s.Source.Section, "keys": append([]string{}, keys...), "index_groups": groups,
		"device_class": values["classId.value"], "files": locations(s.Source.Files), "origin": s.Source.Origin,
	}
	if beamline := pulses.Of(s.Source); beamline != nil {
		info["timing_source"] = beamline.TimingSource()
	}
	if d := detector.Of(s.Source); d != nil {
		return info, d.Describe(s.Run, info)
	}
	return info, nil
}
