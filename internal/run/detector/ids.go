package detector

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"

	"runfs/internal/array"
	"runfs/internal/buffer"
	"runfs/internal/fault"
	"runfs/internal/index"
	"runfs/internal/labelled"
	"runfs/internal/parallel"
	"runfs/internal/run"
)

// ID is a number that each frame has.
type ID string

// The IDs.
const (
	Pulse ID = "pulse"
	Cell  ID = "cell"
)

// Vector names the labelled.Vector that a detector's keys have of it.
func (id ID) Vector() string {
	if id == Pulse {
		return labelled.PulseIDs
	}
	return labelled.CellIDs
}

func (k *Kind) keyOf(id ID) string {
	if id == Pulse {
		return k.PulseKey
	}
	return k.CellKey
}

// kindWithIDs is the kind of a detector, or of a module whose entries are frames. Otherwise it is nil.
func kindWithIDs(source *run.Source) *Kind {
	if d := Of(source); d != nil {
		return d.Kind
	}
	if name, ok := parseModuleName(source.Name); ok && !name.kind.cellAxis {
		return name.kind
	}
	return nil
}

// CheckIDs is fault.ErrInvalid unless a source is a detector or a module whose frames have that
// ID, and key is "" or has a value for each frame.
func CheckIDs(source *run.Source, key string, id ID) error {
	kind := kindWithIDs(source)
	if kind == nil {
		return fault.New(fault.ErrInvalid, "only detectors, and the modules of AGIPD, DSSC and LPD, have %s IDs", id)
	}
	keys, err := source.Keys()
	switch {
	case err != nil:
		return err
	case !slices.Contains(keys, kind.keyOf(id)):
		return fault.New(fault.ErrInvalid, "%s has no %s IDs", source.Name, id)
	case key != "" && source.GroupOf(key) != kind.Group:
		return fault.New(fault.ErrInvalid, "%s does not have a value for each frame", key)
	}
	return nil
}

// IDs is a uint64 for each of some rows of the frames of a source that CheckIDs accepts.
// Reading it fails where modules disagree.
func IDs(source *run.Source, id ID, rows *index.Rows) (array.Array, error) {
	if d := Of(source); d != nil {
		a, err := d.align()
		if err != nil {
			return nil, err
		}
		if d.runs != nil {
			return d.joinedIDs(id, rows)
		}
		return d.ids(a, id, rows)
	}
	name := kindWithIDs(source).keyOf(id)
	e, err := entriesOf(source, name, rows)
	if err != nil {
		return nil, err
	}
	return asIDs(e.Values, []int64{rows.Count}, source.Name+" "+name), nil
}

func asIDs(values array.Array, shape []int64, title string) array.Array {
	if kind := values.DType().Kind; kind != array.Int && kind != array.Uint || array.Len(values) != array.Count(shape) {
		return failing(shape, fmt.Errorf("%s is not one integer for each frame", title))
	}
	return array.Convert(array.Reshape(values, shape), array.Uint64)
}

// ByID keeps the frames whose ID passes a test, in sources that CheckIDs accepts.
// It leaves their other index groups alone.
func ByID(id ID, keep func(train, id uint64) bool) run.Filter {
	return run.Filter{For: func(source *run.Source, group string) (*index.Filter, error) {
		if kind := kindWithIDs(source); kind == nil || group != kind.Group && group != "" {
			return nil, nil
		}
		return &index.Filter{Depends: index.OnTrain, Keep: func(ctx context.Context, t index.Train, kept index.Picks) (index.Picks, error) {
			return keepByID(ctx, source, id, t, kept, keep)
		}}, nil
	}}
}

// maxFramesInTrain is far above the 800 of DSSC. It bounds what a damaged index can ask for.
const maxFramesInTrain = 1 << 20

func keepByID(ctx context.Context, source *run.Source, id ID, t index.Train, kept index.Picks, keep func(train, id uint64) bool) (index.Picks, error) {
	switch d := Of(source); {
	case kept.Len() == 0:
		return kept, nil
	case d != nil && t.Part%partsInRun == mismatchedPart:
		return kept, d.Unsound([]uint64{t.ID})
	case t.Count > maxFramesInTrain:
		return kept, fault.New(fault.ErrTooLarge, "%s claims %d frames in train %d", source.Name, t.Count, t.ID)
	}
	train := index.Index{Spans: []index.Span{{Train: t.ID, Trains: 1, Row: t.Row, Count: t.Count, Part: int32(t.Part)}}}
	rows, err := train.Select(ctx, index.Choice{Trains: []uint64{t.ID}, Filters: []index.Filter{{
		Keep: func(context.Context, index.Train, index.Picks) (index.Picks, error) { return kept, nil },
	}}})
	if err != nil {
		return kept, err
	}
	ids, err := IDs(source, id, rows)
	if err != nil {
		return kept, err
	}
	values := make([]byte, 8*kept.Len())
	if err := ids.Read(ctx, 0, values); err != nil {
		return kept, err
	}
	var chosen []int64
	for i := range kept.Len() {
		if keep(t.ID, binary.LittleEndian.Uint64(values[8*i:])) {
			chosen = append(chosen, i)
		}
	}
	return kept.Choose(chosen), nil
}

// agreed is the ID that the modules have for each frame.
type agreed struct {
	array.Array // for its type and shape
	title       string
	id          ID
	rows        *index.Rows
	alignment   *alignment
	modules     array.Array // (frames, modules)
}

func (d *Detector) ids(a *alignment, id ID, rows *index.Rows) (array.Array, error) {
	k, err := d.key(d.Kind.keyOf(id))
	if fault.IsMalformed(err) {
		return failing([]int64{rows.Count}, err), nil
	}
	if err != nil {
		return nil, err
	}
	values, err := k.values(a, rows)
	if err != nil {
		return nil, err
	}
	modules := asIDs(values, []int64{rows.Count, int64(len(d.modules))}, d.source.Name+" "+k.name)
	return &agreed{array.Constant(array.Uint64, []int64{rows.Count}, nil), d.source.Name, id, rows, a, modules}, nil
}

// idBatch bounds the frames of which each module is read at a time.
const idBatch = 8192

func (g *agreed) Read(ctx context.Context, first int64, dst []byte) error {
	for len(dst) > 0 {
		n := min(len(dst), 8*idBatch)
		if err := g.readBatch(ctx, first, dst[:n]); err != nil {
			return err
		}
		first, dst = first+int64(n/8), dst[n:]
	}
	return nil
}

func (g *agreed) readBatch(ctx context.Context, first int64, dst []byte) error {
	modules := len(g.alignment.modules)
	scratch := buffer.Get(int64(modules * len(dst)))
	defer scratch.Release()
	all := scratch.Bytes
	err := parallel.Each(ctx, modules, func(i int) error {
		if g.alignment.modules[i].rows == nil {
			return nil
		}
		one := array.SliceEntries(g.modules, array.Region{{Start: int64(i), Step: 1, Count: 1}})
		return one.Read(ctx, first, all[i*len(dst):][:len(dst)])
	})
	for at := 0; at < len(dst) && err == nil; at += 8 {
		frame, example := first+int64(at/8), -1
		_, present, _ := g.alignment.locate(g.rows.Stretch(frame).Row)
		for i := range modules {
			value := all[i*len(dst)+at:][:8]
			switch {
			case !present.has(i):
			case example < 0:
				example = i
				copy(dst[at:], value)
			case [8]byte(value) != [8]byte(dst[at:]):
				return fmt.Errorf("the modules of %s disagree in the %s ID of frame %d of train %d: module %d has %d, and module %d has %d",
					g.title, g.id, g.rows.Position(frame), g.rows.TrainOf(frame),
					example, binary.LittleEndian.Uint64(dst[at:]), i, binary.LittleEndian.Uint64(value))
			}
		}
	}
	return err
}

// HasFrames reports whether a source is a whole detector, or a module of one.
func HasFrames(source *run.Source) bool {
	_, isModule := parseModuleName(source.Name)
	return isModule || Of(source) != nil
}

// IsFrameGroup reports whether an index group of a source that HasFrames is that of its images.
func IsFrameGroup(source *run.Source, group string) bool {
	name, isModule := parseModuleName(source.Name)
	return !isModule || group == "" || group == name.kind.Group
}
