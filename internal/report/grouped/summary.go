package grouped

import (
	"context"

	"runfs/internal/report/stats"
)

// Summary is that of all entries, in a group or not, as a value for JSON.
func (g Entries) Summary(ctx context.Context) (any, error) {
	figures, err := stats.Summary(ctx, g.input())
	if err != nil || g.groups == nil {
		return figures, err
	}
	sizes, err := g.groups.Sizes(ctx)
	return struct {
		stats.Figures
		Ungrouped int64 `json:"ungrouped"`
	}{figures, g.ungrouped(sizes)}, err
}
