package tree

import (
	"context"
	"errors"

	"runfs/hdf"
	"runfs/internal/fault"
	"runfs/internal/names"
	"runfs/internal/selector"
	"runfs/internal/view"
)

// stack is the folder of @stack, which is the one selector that makes a view of a group.
func (g *group) stack(ctx context.Context, name string) (*Node, error) {
	s, err := selector.Parse(name, selector.InGroup)
	if err != nil {
		return nil, err
	}
	if g.object.Kind() != hdf.KindGroup {
		return nil, s.Invalid(errors.New("a named type has no members"))
	}
	stack, err := g.file.Stack(ctx, g.object, names.Unescape(s.Argument))
	if err == nil {
		stack.Entries, err = g.place().Stack(ctx, stack)
	}
	if errors.Is(err, fault.ErrInvalid) {
		return nil, s.Invalid(err)
	}
	if err != nil {
		return nil, err
	}
	return valueNode(g.viewOf(view.Dataset{Entries: g.onGrid(stack.Entries, stack.First), Stored: stack.Stored, Stacked: true})), nil
}
