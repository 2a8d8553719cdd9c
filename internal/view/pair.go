package view

import (
	"context"
	"encoding/binary"
	"math"
	"slices"

	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/index"
	"runfs/internal/labelled"
	"runfs/internal/run"
	"runfs/internal/work"
)

// maxRefs bounds the REFs behind a view. One that names the key itself brings all of the key's again.
const maxRefs = 255

// Ref is another key, or the key itself, as a selector has named it at one point of a path.
type Ref struct {
	Text string // as it was written
	// ByEntry says that it goes entry by entry. If not, its one entry goes with all those of a train.
	// In a plain file the shapes decide, and it is false.
	ByEntry bool

	id      work.ID // stands for the point of the path too
	key     View
	scalars bool // it must have scalars
}

func (v View) findRef(ctx context.Context, text string, scalars bool) (*Ref, error) {
	key, err := v.RefKey(ctx, text)
	if err != nil {
		return nil, err
	}
	r := &Ref{Text: text, id: v.ID.And(key.ID).With(text), key: key, scalars: scalars}
	if key.Dataset != nil {
		return r, nil
	}
	if _, err := r.Outline(ctx); err != nil {
		return nil, err
	}
	most, err := key.MostEntries(ctx)
	r.ByEntry = most > 1
	return r, err
}

// Pair finds a REF for the selector that is being applied to v, and notes which entries are there
// at this point. It reads no values. Like all that reads aliases, it must be called while a name is looked up.
func (v *View) Pair(ctx context.Context, text string) (*Ref, error) {
	r, err := v.findRef(ctx, text, false)
	if err != nil {
		return nil, err
	}
	return r, v.meet(r, nil)
}

// PairScalars is Pair for a REF that must have scalars: numbers or text.
func (v *View) PairScalars(ctx context.Context, text string) (*Ref, error) {
	r, err := v.FindScalars(ctx, text)
	if err != nil {
		return nil, err
	}
	return r, v.meet(r, nil)
}

// FindScalars is PairScalars, but leaves the view as it is.
func (v View) FindScalars(ctx context.Context, text string) (*Ref, error) {
	return v.findRef(ctx, text, true)
}

// Test says which of a REF's own entries pass.
type Test func(ctx context.Context, e labelled.Entries) (index.Bits, error)

// Where keeps the entries whose partner in a REF passes a test, which is run when they are asked
// for. In a run the REF is ByEntry.
func (v *View) Where(r *Ref, test Test) error { return v.meet(r, test) }

func (v *View) meet(r *Ref, test Test) (err error) {
	v.refs, v.Held = v.refs+1+r.key.refs, v.Held+r.key.Weight()
	switch {
	case v.refs > maxRefs:
		return fault.New(fault.ErrInvalid, "the path rests on more than %d REFs, with those of its REFs", maxRefs)
	case v.Dataset != nil && r.scalars:
		v.Add(Step{OnlyCuts: true, Apply: r.meetingInDataset(nil)})
		if test != nil {
			v.Add(Step{OnlyCuts: true, ReadsValues: true, Apply: r.meetingInDataset(test)})
		}
	case r.ByEntry:
		err = v.Narrow(run.Filter{Partner: func(ctx context.Context, trains []uint64, scope labelled.Scope) (*index.Partner, error) {
			e, err := r.entries(ctx, trains, scope)
			if err != nil {
				return nil, err
			}
			return r.partner(ctx, e, e.Rows, test)
		}})
	}
	if err == nil { // a further REF of the same selector may be made from this view
		*v, err = v.Renamed(r.id)
	}
	return err
}

func (r *Ref) partner(ctx context.Context, e labelled.Entries, rows *index.Rows, test Test) (_ *index.Partner, err error) {
	partner := &index.Partner{ID: r.id, Name: r.Text, Rows: rows}
	if test != nil {
		partner.Passes, err = test(ctx, e)
	}
	return partner, err
}

// Hold says that a REF is wanted at the end of the path. One that is ByEntry then rules out new entries.
func (v *View) Hold(r *Ref) {
	if r.ByEntry {
		v.held = append(slices.Clip(v.held), r)
	}
}

// Release undoes Hold.
func (v *View) Release(r *Ref) {
	v.held = slices.DeleteFunc(slices.Clone(v.held), func(held *Ref) bool { return held == r })
}

// For is the entry of the REF that goes with each of some entries, which are from its point of the
// path or a later one. It has gaps where there is none, or a marked value. It reads no values
// but those that tell which entries the REF has.
func (r *Ref) For(ctx context.Context, e labelled.Entries) (labelled.Entries, error) {
	paired, err := r.paired(ctx, e)
	if err != nil {
		return paired, err
	}
	return paired.MarksAsGaps(), nil
}

func (r *Ref) paired(ctx context.Context, e labelled.Entries) (labelled.Entries, error) {
	own, err := r.entries(ctx, e.Trains, e.Scope)
	if err != nil {
		return own, err
	}
	own.ID = r.id.And(e.ID)
	if e.Rows == nil {
		return r.pairedInDataset(e, own)
	}
	if e.Rows.SameCounts(own.Rows) {
		return own, nil
	}
	rows := e.Rows.RowsByTrain(own.Rows)
	if r.ByEntry {
		rows = e.Rows.RowsByEntry(r.id, own.Rows)
	}
	own = own.Lookup(rows, own.Rows.Trains < int64(len(e.Trains)))
	own.Rows, own.Positions = e.Rows, e.Positions
	return own, nil
}

// Reads estimates, without reading any, how many stored values a REF of scalars takes for some entries.
func (r *Ref) Reads(ctx context.Context, e labelled.Entries) float64 {
	key := r.key
	if reading := slices.IndexFunc(key.Steps, readsValues); reading >= 0 {
		key.ID, key.Steps = key.ID.With("unread"), key.Steps[:reading]
	}
	if key.refs > 0 {
		return math.Inf(1)
	}
	own, err := key.entriesIn(ctx, e.Trains, e.Scope)
	if err != nil || own.Values == nil {
		return math.Inf(1)
	}
	return own.Reads(float64(array.Len(own.Values)))
}

// Outline is the REF's type, entry shape and units, with hardly any entries.
func (r *Ref) Outline(ctx context.Context) (labelled.Entries, error) {
	return r.entries(ctx, nil, labelled.Scope{Outline: true})
}

// Entries is all of the REF's own in a run, with gaps where they are marked.
func (r *Ref) Entries(ctx context.Context) (labelled.Entries, error) {
	e, err := r.entries(ctx, r.key.Run.Trains, labelled.Scope{})
	if err != nil {
		return e, err
	}
	return e.MarksAsGaps(), nil
}

// entries is the REF's own in some trains. It fails where they would be too few.
func (r *Ref) entries(ctx context.Context, trains []uint64, scope labelled.Scope) (labelled.Entries, error) {
	e, err := r.key.entriesIn(ctx, trains, scope)
	switch {
	case err != nil:
		return e, err
	case e.Values == nil && e.Rows == nil:
		return e, fault.New(fault.ErrInvalid, "%s has a null dataspace", r.Text)
	case e.Values == nil:
		return e, fault.New(fault.ErrInvalid, "%s changes shape, type or unit between trains", r.Text)
	case r.scalars && len(e.EntryShape()) > 0:
		return e, fault.New(fault.ErrInvalid, "%s has entries of shape %v, not scalars; a selector after it can make those, as in %[1]s@sum", r.Text, e.EntryShape())
	case !e.HasArray() || e.Values.DType().Kind == array.Void:
		return e, fault.New(fault.ErrInvalid, "%s holds neither numbers nor text", r.Text)
	case e.Rows != nil && !r.ByEntry && !scope.Outline && !e.Rows.AtMostOne():
		return e, r.Several()
	case e.Refusal != nil:
		return e, e.Refusal
	case !r.scalars:
		return e, nil
	}
	return e.Padded(ctx)
}

// Several is the error for a REF that must go by train, and does not.
func (r *Ref) Several() error {
	return fault.New(fault.ErrInvalid, "%s may have several entries in a train; a selector after it can leave one, as in %[1]s@entries=0 or %[1]s@sum=train", r.Text)
}

// entriesIn is EntriesWithGaps in those of its trains that a later point of another's path has.
func (v View) entriesIn(ctx context.Context, trains []uint64, scope labelled.Scope) (_ labelled.Entries, err error) {
	if v.Dataset != nil {
		return v.EntriesWithGaps(ctx)
	}
	if scope.Partial && !v.Run.Partial {
		v.Run = new(*v.Run)
		v.Run.Partial = true
		if v, err = v.Renamed(v.ID.With("@partial")); err != nil {
			return labelled.Entries{}, err
		}
	}
	if scope.OneTrain && v.Run.Has(trains[0]) {
		return v.train(ctx, trains[0], v.Fill != "")
	}
	if shared := run.Shared(trains, v.Run.Trains); len(shared) < len(v.Run.Trains) && (len(trains) > 0 || !scope.Outline) {
		digest, _ := binary.Append(nil, binary.LittleEndian, shared) // it fails only for other types
		v.Run = new(*v.Run)
		v.Run.Trains = shared
		if v, err = v.Renamed(v.ID.With("in trains", string(digest))); err != nil {
			return labelled.Entries{}, err
		}
	}
	if scope.Outline {
		return v.outline(ctx, v.Fill != "")
	}
	return v.EntriesWithGaps(ctx)
}
