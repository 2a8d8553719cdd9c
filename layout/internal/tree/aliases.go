package tree

import (
	"context"
	"errors"
	"strings"

	"runfs/internal/aliases"
	"runfs/internal/fault"
	"runfs/internal/names"
	"runfs/internal/view"
)

// aliasTarget is "" for an alias of something that this run lacks, which is normal.
func (f runFolder) aliasTarget(alias aliases.Alias) (string, error) {
	if f.Run.Whole.Sources[alias.Source] == nil {
		return "", nil
	}
	source, err := f.Run.Whole.FindSource(alias.Source)
	if err != nil {
		return "", err
	}
	target := "sources/" + names.EncodePath(source.Name)
	if alias.Key == "" {
		return target, nil
	}
	full, err := source.FullKey(alias.Key)
	if full == "" {
		return "", err
	}
	return target + "/" + names.Encode(full), nil
}

func (f runFolder) aliasFolder(ctx context.Context) (*Node, error) {
	f.UseAliases(ctx)
	views := f.Views(ctx)
	return &Node{
		List: func(ctx context.Context) (names.Listing, error) {
			entries, seen := names.Entries{}, map[string]bool{}
			add := func(name string, leadsAnywhere bool) {
				if leadsAnywhere && !seen[name] {
					entries = append(entries, names.Entry{Name: names.Encode(name), Kind: names.Symlink})
				}
				seen[name] = true
			}
			for _, alias := range f.Aliases {
				target, err := f.aliasTarget(alias)
				add(alias.Name, target != "" || err != nil)
			}
			for _, named := range views.List {
				_, err := withoutSelectors(f.View).Expand(ctx, named)
				add(named.Name, !errors.Is(err, fault.ErrInvalid))
			}
			return entries.Sorted(), ctx.Err()
		},
		Lookup: f.alias,
	}, ctx.Err()
}

func (f runFolder) alias(ctx context.Context, name string) (*Node, error) {
	decoded, ok := names.Decode(name)
	if !ok {
		return nil, Absent(name)
	}
	alias, ok := f.FindAlias(decoded)
	if !ok {
		return f.viewLink(ctx, decoded)
	}
	target, err := f.aliasTarget(alias)
	if err == nil && target == "" {
		err = fault.New(fault.ErrNotFound, "the alias %s is for %q, which this run does not have%s",
			name, strings.TrimSpace(alias.Source+" "+alias.Key), f.Run.Whole.LossHint())
	}
	return linkUp(1, target), err
}

func (f runFolder) viewLink(ctx context.Context, name string) (*Node, error) {
	named, err := f.FindView(ctx, name)
	if errors.Is(err, view.ErrNoName) {
		if hint := f.Views(ctx).Rejected.Hint(); hint != "" {
			return nil, fault.New(fault.ErrNotFound, "there is no alias or view %s%s", name, hint)
		}
		return nil, fault.ErrNotFound
	}
	if err == nil {
		_, err = withoutSelectors(f.View).Expand(ctx, named)
	}
	if errors.Is(err, view.ErrNoSource) {
		err = fault.New(fault.ErrNotFound, "the view %s: %w", name, err)
	}
	return linkUp(1, strings.Join(namesIn(named.Path), "/")), err
}
