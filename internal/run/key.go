package run

import (
	"context"
	"errors"
	"slices"

	"runfs/internal/datafile"
	"runfs/internal/index"
	"runfs/internal/labelled"
)

// ErrNoArray is why a key does not open if its values, though sound, make no array of numbers.
var ErrNoArray = errors.New("so it has no array")

// Key is one quantity of a source, stored or not.
type Key interface {
	// Varies reports whether its entries may change their type, shape or units between trains.
	Varies() bool
	// Entries gives the values of some rows of the key's index group. It returns one
	// labelled.Entries or, if it Varies, one for each stretch of trains that are alike. It reads no
	// values, and may leave ID, Key, Title, Trains and Positions unset.
	Entries(rows *index.Rows) ([]labelled.Entries, error)
}

// StoredKey is a Key whose values lie in datasets, so that it has chunks to report on.
type StoredKey interface {
	Datasets(in *KeyView) (datafile.Stored, error)
}

// KeyView is one key in a view.
type KeyView struct {
	View    *View
	Source  *Source
	Name    string
	Backend Key
}

// Key opens a key by its full name.
func (v *View) Key(source *Source, name string) (*KeyView, error) {
	source = v.adapt(source)
	key, err := source.Key(name)
	if err != nil {
		return nil, err
	}
	own, err := v.forKey(source, name)
	return &KeyView{own, source, name, key}, err
}

// Group is the key's index group.
func (k *KeyView) Group() string { return k.Source.GroupOf(k.Name) }

// Rows is the key's rows in view.
func (k *KeyView) Rows(ctx context.Context) (*index.Rows, error) {
	return k.View.Rows(ctx, k.Source, k.Group())
}

// TrainRows is the rows of a train that is in view. It refuses to call a train empty if
// a lost file may have had it.
func (k *KeyView) TrainRows(ctx context.Context, train uint64) (*index.Rows, error) {
	if k.Source.standsIn {
		if err := k.View.Incomplete(k.Source.Lost); err != nil {
			return nil, err
		}
	}
	rows, err := k.View.rowsOf(ctx, []uint64{train}, true, k.Source, k.Group())
	if composite, ok := k.Source.Backend.(Composite); ok && err == nil {
		if unsound := composite.Unsound([]uint64{train}); unsound != nil {
			err = k.View.Incomplete(unsound)
		}
		return rows, err
	}
	if err != nil || rows.FirstPart != index.NoPart {
		return rows, err
	}
	x, err := k.Source.indexAmong(ctx, []uint64{train}, k.Group())
	if err == nil && rows.Lost != nil && !x.Lists(train) {
		err = k.View.Incomplete(rows.Lost)
	}
	if err != nil || !k.Backend.Varies() {
		return rows, err
	}
	// An empty train has the form of the view's first.
	all, err := k.Rows(ctx)
	if err == nil {
		rows.FirstPart = all.FirstPart
	}
	return rows, err
}

// Entries is Key.Entries for the rows of those trains, with all set but the ID.
func (k *KeyView) Entries(trains []uint64, rows *index.Rows) ([]labelled.Entries, error) {
	all, err := k.Backend.Entries(rows)
	for i := range all {
		all[i].Key, all[i].Title, all[i].Positions = k.Name, k.Source.Name+" "+k.Name, all[i].Rows.Positions()
		all[i].Unbounded = k.Source.Section == "particles"
		// A train without entries goes with the stretch before it, or else with the first.
		end := len(trains)
		if i+1 < len(all) {
			end, _ = slices.BinarySearch(trains, all[i+1].Rows.Train(0))
		}
		all[i].Trains, trains = trains[:end], trains[end:]
	}
	return all, err
}
