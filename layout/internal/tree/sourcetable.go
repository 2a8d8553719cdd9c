package tree

import (
	"context"
	"errors"
	"slices"
	"strings"

	"runfs/internal/array"
	"runfs/internal/format"
	"runfs/internal/index"
	"runfs/internal/parallel"
	"runfs/internal/run"
)

// table is @table.csv: the keys that have at most one scalar a train.
func (s source) table(ctx context.Context) (*Node, error) {
	if err := s.Run.Incomplete(s.Source.Lost); err != nil {
		return nil, err
	}
	keys, err := s.Source.Keys()
	if err != nil {
		return nil, err
	}
	columns, held := make([]format.Column, len(keys)), make([]*index.Rows, len(keys))
	err = parallel.Each(ctx, len(keys), func(i int) (err error) {
		if !strings.HasSuffix(keys[i], ".timestamp") {
			columns[i], held[i], err = s.column(ctx, keys[i])
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	columns = slices.DeleteFunc(columns, func(c format.Column) bool { return c.Values == nil })
	slices.SortFunc(columns, func(a, b format.Column) int { return strings.Compare(a.Name, b.Name) })
	content, err := format.Measure(ctx, s.ID, "@table.csv of "+s.Source.Name, func(ctx context.Context) (format.Content, error) {
		return format.Table(ctx, s.Run.TrainIDs(), columns)
	})
	if err != nil {
		return nil, err
	}
	node := FileOf(content)
	counted := map[*index.Rows]bool{nil: true}
	for _, rows := range held {
		node.Weight += 512
		if !counted[rows] {
			node.Weight, counted[rows] = node.Weight+rows.Weight(), true
		}
	}
	return node, nil
}

// column is zero for a key that does not have at most one scalar a train.
func (s source) column(ctx context.Context, name string) (format.Column, *index.Rows, error) {
	key, err := s.InKey(name)
	if errors.Is(err, run.ErrNoArray) {
		return format.Column{}, nil, nil
	}
	if err != nil {
		return format.Column{}, nil, err
	}
	e, err := key.Entries(ctx)
	if err != nil || e.Values == nil || len(e.EntryShape()) > 0 || !e.Rows.AtMostOne() || !e.HasArray() {
		return format.Column{}, nil, err
	}
	if e.Refusal != nil {
		return format.Column{}, nil, e.Refusal
	}
	if e, err = e.Padded(ctx); err != nil || e.Values.DType().Kind == array.Void {
		return format.Column{}, nil, err
	}
	row := func(train int64) (int64, bool) {
		first, count := e.Rows.Bounds(s.Run.Trains[train])
		return first, count > 0
	}
	return format.Column{Name: strings.TrimSuffix(name, ".value"), Values: e.Values, Row: row}, e.Rows, nil
}
