package detector

import (
	"cmp"
	"slices"

	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/index"
	"runfs/internal/labelled"
	"runfs/internal/run"
)

// joinedKey opens a key in one module of each run.
func (d *Detector) joinedKey(name string) (run.Key, error) {
	joined := run.JoinedKey{Keys: make([]run.Key, len(d.runs)), Units: make([]string, len(d.runs)), PartsEach: partsInRun}
	var first *key
	var firstUnits string
	var damage error
	for i, own := range d.unjoined() {
		if !slices.Contains(own.keys, name) {
			continue
		}
		k, err := own.key(name)
		if fault.IsMalformed(err) { // its modules are lost, or reading their frames says why
			joined.Keys[i], damage = damagedKey{cause: err}, cmp.Or(damage, err)
			continue
		}
		if err != nil {
			return nil, err
		}
		label, err := k.example.Describe()
		if err != nil && !fault.IsMalformed(err) {
			return nil, err
		}
		joined.Keys[i], joined.Units[i] = k, label.Units
		if first == nil {
			first, firstUnits = k, label.Units
		}
		joined.Differ = joined.Differ || label.Units != firstUnits ||
			!k.example.Values.DType().Equal(first.example.Values.DType()) || !slices.Equal(k.frameShape(), first.frameShape())
	}
	if first == nil {
		return nil, cmp.Or(damage, d.refusal, run.ErrNotInRun)
	}
	for i, k := range joined.Keys {
		if damaged, ok := k.(damagedKey); ok {
			damaged.like = first
			joined.Keys[i], joined.Units[i] = damaged, firstUnits
		}
	}
	return joined, nil
}

// damagedKey is a key that opens in no module of one run. It has another run's form, and fails every read.
type damagedKey struct {
	cause error
	like  *key
}

func (damagedKey) Varies() bool { return false }

func (k damagedKey) Entries(rows *index.Rows) ([]labelled.Entries, error) {
	all, err := k.like.Entries(new(index.Index).All())
	if err != nil || rows.Count == 0 {
		return all, err
	}
	e := all[0]
	e.Positions, e.Info = rows.Positions(), nil
	return []labelled.Entries{e.Retake(rows, func(a array.Array) array.Array {
		return array.Failing(a.DType(), slices.Concat([]int64{rows.Count}, a.Shape()[1:]), k.cause)
	})}, nil
}

// Lacks is run.Uneven's.
func (d *Detector) Lacks(key string) (func(part int) bool, error) {
	lacks := func(share inRun) bool { return !slices.Contains(share.whole.keys, key) }
	if !slices.ContainsFunc(d.runs, lacks) {
		return nil, nil
	}
	return func(part int) bool { return lacks(d.runs[part/partsInRun]) }, nil
}

// joinedIDs is IDs for a joined detector.
func (d *Detector) joinedIDs(id ID, rows *index.Rows) (array.Array, error) {
	if rows.Count == 0 {
		return array.Constant(array.Uint64, []int64{0}, nil), nil
	}
	var each []array.Array
	for _, piece := range run.SplitByRun(rows, partsInRun) {
		ids, err := IDs(d.inRun(piece.Stretch(0).Part/partsInRun).source, id, piece)
		if err != nil {
			return nil, err
		}
		each = append(each, ids)
	}
	return array.Concat(each), nil
}
