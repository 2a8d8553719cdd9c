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

type intactKey struct {
	source *Source
	name   string
}

// forKey is the view that leaves out what one key fails, if @partial asks for that. Without
// it, no dataset is opened before it is read, and the reads of those trains fail.
func (v *View) forKey(source *Source, name string) *View {
	if _, can := source.Backend.(Salvager); !can || !v.Partial {
		return v
	}
	own := *v
	own.ID, own.intact = v.ID.And(source.ID).With("intact", name), &intactKey{source, name}
	return &own
}

func (v *View) index(ctx context.Context, trains []uint64, source *Source, group string) (*index.Index, error) {
	if k := v.intact; k != nil && k.source.ID == source.ID && source.GroupOf(k.name) == group {
		return k.source.Backend.(Salvager).Intact(k.name)
	}
	return source.indexAmong(ctx, trains, group)
}
