package tree

import (
	"context"
	"path"
	"strconv"
	"strings"

	"runfs/internal/format"
	"runfs/internal/index"
	"runfs/internal/names"
)

// trains is a key's trains/.
func (f valueFolder) trains() *Node {
	return &Node{
		ListIn: f.listTrainsIn, Known: f.knownOfTrains,
		List: func(ctx context.Context) (names.Listing, error) {
			rows, err := f.rows(ctx)
			if err != nil {
				return nil, err
			}
			endings := f.trainEndings(ctx)
			each := int64(len(endings))
			return names.Generate(rows.Trains*each, names.File, func(i int64) string {
				return strconv.FormatUint(rows.Train(i/each), 10) + endings[i%each]
			}), nil
		},
		Lookup: func(ctx context.Context, name string) (*Node, error) {
			train, ok := names.Number(strings.TrimSuffix(name, path.Ext(name)))
			if !ok || !f.Run.Has(train) {
				return nil, Absent(name)
			}
			return f.trainFile(ctx, train, name)
		},
	}
}

// rows asks only the index where that tells, so that trains list even if the whole is refused.
func (f valueFolder) rows(ctx context.Context) (*index.Rows, error) {
	if !f.Regrouped() {
		return f.Key.Rows(ctx)
	}
	e, err := f.Entries(ctx)
	return e.Rows, err
}

// trainEndings is the listed files of each train. Where it cannot tell, reading them shows the cause.
func (f valueFolder) trainEndings(ctx context.Context) []string {
	if e, err := f.Empty(ctx); err == nil {
		return smallEndings(e)
	}
	return []string{format.NPYFormat.Ending(), format.RawFormat.Ending()}
}

func (f valueFolder) trainFile(ctx context.Context, train uint64, name string) (*Node, error) {
	e, err := f.Train(ctx, train)
	if err != nil {
		return nil, err
	}
	form := format.ByEnding(path.Ext(name))
	if f.Squeeze && e.Rows.Count == 1 && form != nil && !form.HasTrainIDs {
		e = e.Squeeze()
	}
	return smallFile(ctx, name, e, append(f.identity(), trainXattr(train)))
}
