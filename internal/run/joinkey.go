package run

import (
	"errors"
	"slices"

	"runfs/internal/array"
	"runfs/internal/index"
	"runfs/internal/labelled"
)

// ErrNotInRun is for rows of a joined run that lacks the key.
var ErrNotInRun = errors.New("one of the joined runs does not have the key")

// JoinedKey is the Key of joined runs whose values are computed, each run's by its own Key.
type JoinedKey struct {
	// Keys is nil for the runs that lack it. Each gives one stretch of entries, and ignores the parts of its rows.
	Keys []Key
	// PartsEach is how many of the index's parts each run has.
	PartsEach int
	// Units is those of each run, and Differ says whether they or the forms do.
	Units  []string
	Differ bool
}

// Varies is Key.Varies.
func (k JoinedKey) Varies() bool { return k.Differ }

// runOf is the first run with the key, for rows that have no other.
func (k JoinedKey) runOf(rows *index.Rows) int {
	part := rows.FirstPart
	if rows.Count > 0 {
		part = rows.Stretch(0).Part
	}
	if part != index.NoPart && (rows.Count > 0 || k.Keys[part/k.PartsEach] != nil) {
		return part / k.PartsEach
	}
	return slices.IndexFunc(k.Keys, func(key Key) bool { return key != nil })
}

// Entries is Key.Entries.
func (k JoinedKey) Entries(rows *index.Rows) ([]labelled.Entries, error) {
	var each []labelled.Entries
	for _, piece := range SplitByRun(rows, k.PartsEach) {
		run := k.runOf(piece)
		if k.Keys[run] == nil {
			return nil, ErrNotInRun
		}
		own, err := k.Keys[run].Entries(piece)
		if err != nil {
			return nil, err
		}
		own[0].Positions = array.Constant(array.Int64, []int64{piece.Count}, nil) // KeyView sets the true ones
		if k.Units != nil {
			own[0].RunUnits = k.Units[run]
		}
		each = append(each, own[0])
	}
	stretches := labelled.JoinAlike(each)
	for i := range stretches {
		stretches[i].Info = []func(map[string]any) error{func(info map[string]any) error { return describeAll(each, info) }}
	}
	if len(stretches) == 1 {
		stretches[0].Rows = rows
	}
	return stretches, nil
}

// SplitByRun cuts rows of an index in which each run has so many parts.
func SplitByRun(rows *index.Rows, partsEach int) []*index.Rows {
	return rows.Split(func(part, next int) bool { return part/partsEach == next/partsEach })
}

// describeAll adds what the first run says of its entries, and the files of all.
func describeAll(each []labelled.Entries, info map[string]any) error {
	var files []string
	for i, e := range each {
		own := info
		if i > 0 {
			own = map[string]any{}
		}
		for _, add := range e.Info {
			if err := add(own); err != nil {
				return err
			}
		}
		names, _ := own["files"].([]string)
		files = append(files, names...)
	}
	if files != nil {
		seen := map[string]bool{}
		info["files"] = slices.DeleteFunc(files, func(name string) (repeated bool) {
			repeated, seen[name] = seen[name], true
			return repeated
		})
	}
	return nil
}
