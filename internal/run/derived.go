package run

import (
	"context"

	"runfs/internal/index"
)

// Deriver is a Backend with keys that it computes. They open by name, and are not among its Keys.
type Deriver interface {
	Derives(name string) (bool, error)
}

// Counter is a Backend that must read values to tell how many entries a train has.
type Counter interface {
	// IndexAmong is the part of the index of its one group that those ascending trains need.
	IndexAmong(ctx context.Context, trains []uint64) (*index.Index, error)
}

// Prober is a Backend that can look for one name at less cost than that of listing its Keys.
type Prober interface {
	// HasName reports whether the source has a key, or a group of keys, of that name.
	HasName(name string) (bool, error)
}

// indexAmong may leave out other trains than those.
func (s *Source) indexAmong(ctx context.Context, trains []uint64, group string) (*index.Index, error) {
	if counter, ok := s.Backend.(Counter); ok {
		return counter.IndexAmong(ctx, trains)
	}
	return s.Index(group)
}
