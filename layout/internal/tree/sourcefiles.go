package tree

import (
	"context"
	"slices"

	"runfs/internal/fault"
	"runfs/internal/format"
	"runfs/internal/index"
	"runfs/internal/labelled"
	"runfs/internal/parallel"
	"runfs/internal/run/detector"
)

// hdf5 is @data.h5: every key in view.
func (s source) hdf5(ctx context.Context) (*Node, error) {
	if err := s.Run.Incomplete(s.Source.Lost); err != nil {
		return nil, err
	}
	keys, err := s.Source.Keys()
	if err != nil {
		return nil, err
	}
	all := make([]labelled.Entries, len(keys))
	err = parallel.Each(ctx, len(keys), func(i int) error {
		key, err := s.InKey(keys[i])
		if err == nil {
			all[i], err = key.Entries(ctx)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	content, err := format.SourceHDF5(ctx, s.Source.Name, keys, all)
	if err != nil {
		return nil, err
	}
	return fileOfKeys(content, all), nil
}

// fileOfKeys counts each index once, since the keys of a group share it.
func fileOfKeys(content format.Content, keys []labelled.Entries) *Node {
	node, counted := FileOf(content), map[*index.Rows]bool{}
	for _, e := range keys {
		node.Weight += 512
		if !counted[e.Rows] {
			node.Weight, counted[e.Rows] = node.Weight+e.Weight(), true
		}
	}
	return node
}

// cxi is a detector's @data.cxi.
func (s source) cxi(ctx context.Context) (*Node, error) {
	d := detector.Of(s.Source)
	known, err := s.Source.Keys()
	if err != nil {
		return nil, err
	}
	// @fill is for the data alone, so that the mask still marks absent modules.
	unfilled := s.View
	unfilled.Fill, unfilled.ID = "", s.ID.With("unfilled")
	all := make([]labelled.Entries, 4)
	for i, name := range []string{d.Kind.MainKey, d.Kind.MaskKey, d.Kind.Group + ".gain", d.Kind.CellKey} {
		key := s.View
		if i > 0 {
			key = unfilled
			if !slices.Contains(known, name) {
				continue
			}
		}
		if key, err = key.InKey(name); err == nil {
			all[i], err = key.Entries(ctx)
		}
		switch e := all[i]; {
		case err != nil:
		case e.Rows.Count == 0 && all[0].Rows.Count > 0: // it is only in joined runs that are not in view
			all[i] = labelled.Entries{}
		case e.Values == nil || e.Rows.Count != all[0].Rows.Count:
			err = fault.New(fault.ErrInvalid, "the joined runs differ in %s, so one CXI file cannot hold them; select trains that are alike", name)
		default:
			all[i], err = d.WithRawAxis(e)
		}
		if err != nil {
			return nil, err
		}
	}
	content, err := format.CXI(d.Name, format.CXIKeys{Data: all[0], Mask: all[1], Gain: all[2], Cells: all[3]}, d.Kind.PulseKey == "")
	if err != nil {
		return nil, err
	}
	return fileOfKeys(content, all), nil
}
