package tree

import (
	"context"
	"errors"

	"runfs/internal/fault"
	"runfs/internal/format"
	"runfs/internal/labelled"
	"runfs/internal/names"
	"runfs/internal/report/preview"
	"runfs/internal/run/detector"
	"runfs/internal/selector"
	"runfs/internal/view"
)

// detectorsFolder is a run's detectors/.
func detectorsFolder(v view.View) *Node {
	return &Node{
		List: func(context.Context) (names.Listing, error) {
			all, err := detector.All(v.Run.Whole)
			entries := names.Entries{}
			for _, d := range all {
				entries = append(entries, names.Entry{Name: names.Encode(d.Source().Name), Kind: names.Folder})
			}
			return entries, err
		},
		Lookup: func(_ context.Context, name string) (*Node, error) {
			all, err := detector.All(v.Run.Whole)
			if err != nil {
				return nil, err
			}
			for _, d := range all {
				if names.Encode(d.Source().Name) == name {
					return sourceNode(v.InSource(d.Source())), nil
				}
			}
			return nil, Absent(name)
		},
	}
}

// detectorItems is what a detector has beyond any source.
func (s source) detectorItems() items {
	d := detector.Of(s.Source)
	if d == nil {
		return nil
	}
	return items{
		{"@geometry", names.Folder, true, func(ctx context.Context) (*Node, error) { return s.geometries(ctx, d) }},
		{"@data.cxi", names.File, false, s.cxi},
	}
}

// geometries lists the files that fit. Looking up one that does not says why.
func (s source) geometries(ctx context.Context, d *detector.Detector) (*Node, error) {
	fitting, err := d.Geometries(ctx, s.Inputs)
	if err != nil {
		return nil, err
	}
	entries := names.Entries{}
	for _, name := range fitting {
		entries = append(entries, names.Entry{Name: names.Encode(name), Kind: names.Folder})
	}
	return &Node{List: Listed(entries), Lookup: func(ctx context.Context, name string) (*Node, error) {
		decoded, ok := names.Decode(name)
		if !ok || selector.Is(name) {
			return nil, Absent(name)
		}
		positions, err := d.Positions(ctx, s.Inputs, decoded)
		if err != nil {
			return nil, err
		}
		return vectorItems("positions", positions, []Xattr{{"user.units", "m"}, {"user.units_name", "meter"}}, 0).folder(), nil
	}}, nil
}

// frameTable is entries.csv, for entries that are a detector's frames.
func frameTable(e labelled.Entries) items {
	if e.Vector(labelled.Present) == nil {
		return nil
	}
	table := fileItem("entries.csv", func(ctx context.Context) (format.Content, error) { return format.FrameTable(ctx, e) })
	return items{table.listedIf(format.IsShortFrameTable(e))}
}

// inOneImage assembles a detector's images, nominally if there is no geometry that serves. The remark says if one did not.
func (f valueFolder) inOneImage(ctx context.Context, e labelled.Entries) (_ valueFolder, remark string, err error) {
	if d := detector.Of(f.Source); d == nil || !d.HasImages(e) {
		return f, "", nil
	}
	assembled, err := selector.Apply(ctx, f.View, "@assembled")
	if isUnfit := errors.Is(err, fault.ErrInvalid) || errors.Is(err, fault.ErrTooLarge); isUnfit || errors.Is(err, fault.ErrNotFound) {
		if isUnfit {
			remark = "its geometry file is not usable"
		}
		assembled, err = selector.Apply(ctx, f.View, "@assembled="+detector.Nominal)
	}
	return valueFolder{assembled.View}, remark, err
}

func (f valueFolder) preview(ctx context.Context, e labelled.Entries) (format.Content, error) {
	d := detector.Of(f.Source)
	if _, _, isAssembled := e.ImageAxes(); !isAssembled && (d == nil || !d.HasImages(e)) {
		return preview.File(e, f.groupsCaption()), nil
	}
	shown, remark, err := f.inOneImage(ctx, e)
	if err != nil {
		return nil, err
	}
	if e, err = shown.EntriesWithGaps(ctx); err != nil {
		return nil, err
	}
	return preview.Assembled(e, remark, f.groupsCaption()), nil
}

// detectorLines is those of info.txt, and the sources that they stand for.
func (f runFolder) detectorLines(ctx context.Context, describe describer) (lines []string, modules map[string]bool) {
	// A module that cannot be read then has its own line, which says why.
	all, _ := detector.All(f.Run.Whole)
	modules = map[string]bool{}
	for _, d := range all {
		for _, source := range d.Modules() {
			if source != nil {
				modules[source.Name] = true
			}
		}
		lines = append(lines, "  "+names.Printable(d.Source().Name)+"\t"+describe(ctx, d.Source())+"; "+d.ModuleSummary())
	}
	return lines, modules
}
