package run

import (
	"context"

	"runfs/internal/index"
)

// Salvager is a Backend whose indexes may point to rows that a key does not have.
type Salvager interface {
	// Intact is the index of a key's group, with the trains that the key fails left out.
	Intact(key string) (*index.Index, error)
}

// intactKey is a key that may have fewer rows than its index group.
type intactKey struct {
	source   *Source
	name     string
	salvaged bool
	lacks    func(part int) bool // may be nil
}

// forKey is the view that leaves out the joined runs that lack a key and, if @partial asks for that, what
// the key fails. Without @partial, no dataset is opened before it is read, and the reads of those trains fail.
func (v *View) forKey(source *Source, name string) (_ *View, err error) {
	_, canSalvage := source.Backend.(Salvager)
	key := &intactKey{source: source, name: name, salvaged: canSalvage && v.Partial}
	if uneven, ok := source.Backend.(Uneven); ok {
		key.lacks, err = uneven.Lacks(name)
	}
	if key.lacks == nil && !key.salvaged {
		return v, err
	}
	own := *v
	own.ID, own.intact = v.ID.And(source.ID).With("intact", name), key
	return &own, err
}

func (v *View) index(ctx context.Context, trains []uint64, source *Source, group string) (x *index.Index, err error) {
	key := v.intact
	switch {
	case key == nil || key.source.ID != source.ID || source.GroupOf(key.name) != group:
		return source.indexAmong(ctx, trains, group)
	case key.salvaged:
		return key.source.Backend.(Salvager).Intact(key.name)
	}
	if x, err = source.indexAmong(ctx, trains, group); err != nil {
		return nil, err
	}
	return x.Without(key.lacks), nil
}
