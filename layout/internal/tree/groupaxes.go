package tree

import (
	"context"

	"runfs/internal/labelled"
)

// groupAxes is the "groups" of an info.json: the column and the units of each @by.
func (f valueFolder) groupAxes(ctx context.Context) ([]map[string]any, error) {
	axes := make([]map[string]any, len(f.By))
	for i, by := range f.By {
		var label labelled.Label
		if by.Scan != nil {
			label.Units = by.Scan.Units
		} else if by.Ref != nil {
			outline, err := by.Ref.Outline(ctx)
			if err == nil {
				label, err = outline.Describe()
			}
			if err != nil {
				return nil, err
			}
		}
		axes[i] = map[string]any{"name": by.Column, "units": orNull(label.Units)}
	}
	return axes, nil
}
