package view

import (
	"context"

	"runfs/internal/labelled"
)

// Unfilled is Entries before any fill value is put in, for a format that has values of its own for gaps.
func (v View) Unfilled(ctx context.Context) (labelled.Entries, error) { return v.entries(ctx, false) }
