package tables

import (
	"context"

	"runfs/internal/format"
	"runfs/internal/h5"
	"runfs/internal/report/inventory"
	"runfs/internal/work"
)

// Datasets is a plain file's @datasets.csv. What cannot be read has a line with its problem.
func Datasets(ctx context.Context, id work.ID, file *h5.File) (format.Content, error) {
	return format.Measure(ctx, id, "@datasets.csv", func(ctx context.Context) (format.Content, error) {
		items, unlisted, err := inventory.Words(nil).InFile(ctx, file)
		for _, cause := range unlisted {
			items = append(items, inventory.Item{Err: cause})
		}
		text := format.AppendLine(nil, "path", "dtype", "shape", "units", "problem")
		for _, item := range items {
			problem := ""
			if item.Err != nil {
				problem = item.Err.Error()
			}
			text = format.AppendLine(text, item.Path, item.DType, inventory.ShapeText(item.Shape), item.Units, problem)
		}
		return format.Bytes(text), err
	})
}
