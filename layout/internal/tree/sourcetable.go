package tree

import (
	"context"
	"errors"
	"slices"
	"strings"

	"runfs/internal/format"
	"runfs/internal/index"
	"runfs/internal/parallel"
	"runfs/internal/report/tables"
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
	each := make([][]tables.Scalars, len(keys))
	err = parallel.Each(ctx, len(keys), func(i int) (err error) {
		each[i], err = s.scalars(ctx, keys[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	all := slices.Concat(each...)
	columns := make([]format.Column, len(all))
	for i, e := range all {
		columns[i] = format.Column{Name: e.Name, Values: e.Values, Row: func(train int64) (int64, bool) {
			first, count := e.Rows.Bounds(s.Run.Trains[train])
			return first, count > 0
		}}
	}
	slices.SortFunc(columns, func(a, b format.Column) int { return strings.Compare(a.Name, b.Name) })
	content, err := format.Measure(ctx, s.ID, "@table.csv of "+s.Source.Name, func(ctx context.Context) (format.Content, error) {
		return format.Table(ctx, s.Run.TrainIDs(), columns)
	})
	if err != nil {
		return nil, err
	}
	node := FileOf(content)
	counted := map[*index.Rows]bool{}
	for _, e := range all {
		node.Weight += 512
		if !counted[e.Rows] {
			node.Weight, counted[e.Rows] = node.Weight+e.Weight(), true
		}
	}
	return node, nil
}

// scalars is empty for a key that has no place in the table.
func (s source) scalars(ctx context.Context, name string) ([]tables.Scalars, error) {
	if strings.HasSuffix(name, ".timestamp") {
		return nil, nil
	}
	key, err := s.InKey(name)
	if errors.Is(err, run.ErrNoArray) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return tables.ScalarsOf(ctx, key, true)
}
