package view

import (
	"context"
	"io"
	"slices"
	"strings"

	"runfs/internal/aliases"
	"runfs/internal/fault"
	"runfs/internal/inputs"
	"runfs/internal/names"
	"runfs/internal/store"
)

const (
	viewsFileName = "views.yml"
	// maxExpanded bounds the views behind one name, since each may name several others.
	maxExpanded = 100
)

// Naming is the short names that a run has for its sources and keys.
type Naming struct {
	Aliases    []aliases.Alias // the first of a name wins
	AliasFiles []store.Location
	Rejected   aliases.Rejections // of those files
	// Follow is the key at a path from a run's folder. It goes through the tree, which imports this package.
	Follow func(ctx context.Context, v View, path string) (View, error)
}

// UseAliases records that what is being looked up is made from the alias files.
func (n Naming) UseAliases(ctx context.Context) {
	for _, location := range n.AliasFiles {
		inputs.Note(ctx, location)
	}
}

// Views is what the views.yml files hold.
type Views struct {
	List     []aliases.View // the first of a name wins
	Problems []string
	Rejected aliases.Rejections // the alias files among them
	// Err is why a file cannot be read. The later ones are then left out, as it may have their names.
	Err error
}

// Views reads every views.yml of the inputs folders.
func (v View) Views(ctx context.Context) Views {
	files, err := v.Inputs.All(ctx, viewsFileName)
	all := Views{Err: err, Rejected: slices.Clip(v.Rejected)}
	for _, file := range files {
		one, err := inputs.Parse(ctx, file, aliases.MaxFileBytes, func(_ context.Context, text io.Reader) (one Views, _ int64, _ error) {
			data, err := io.ReadAll(text)
			one.List, one.Problems, one.Rejected = aliases.ParseViews(file.Location.String(), data)
			return one, int64(len(data)*(1+8*len(one.Rejected)) + 64*len(one.List) + 256*len(one.Problems)), err
		})
		if err != nil {
			all.Err = err
			break
		}
		for _, named := range one.List {
			if !all.Rejected.MayHave(named.Name) {
				all.List = append(all.List, named)
			}
		}
		all.Problems, all.Rejected = append(all.Problems, one.Problems...), append(all.Rejected, one.Rejected...)
	}
	return all
}

// FindAlias is the alias that a name stands for.
func (n Naming) FindAlias(name string) (aliases.Alias, bool) {
	name = aliases.Normal(name)
	if i := slices.IndexFunc(n.Aliases, func(alias aliases.Alias) bool { return alias.Name == name }); i >= 0 {
		return n.Aliases[i], true
	}
	return aliases.Alias{}, false
}

// FindView is the view that a name stands for, unless an alias has that name too.
func (v View) FindView(ctx context.Context, name string) (aliases.View, error) {
	views, wanted := v.Views(ctx), aliases.Normal(name)
	if i := slices.IndexFunc(views.List, func(view aliases.View) bool { return view.Name == wanted }); i >= 0 {
		return views.List[i], nil
	}
	if views.Err != nil {
		return aliases.View{}, views.Err
	}
	var known []string
	for _, alias := range v.Aliases {
		known = append(known, alias.Name)
	}
	for _, view := range views.List {
		known = append(known, view.Name)
	}
	hint := names.Suggest(wanted, known) + views.Rejected.Hint()
	if v.Run != nil {
		hint += v.Run.Whole.LossHint()
	}
	return aliases.View{}, fault.New(fault.ErrInvalid, "%w named %q%s", ErrNoName, name, hint)
}

// Alias is the source or key that an alias or a view stands for, in a run's view.
func (v View) Alias(ctx context.Context, name string) (View, error) {
	v.UseAliases(ctx)
	if alias, ok := v.FindAlias(name); ok {
		return v.SourceAndKey(alias.Source, alias.Key)
	}
	named, err := v.FindView(ctx, name)
	if err != nil {
		return v, err
	}
	return v.Expand(ctx, named)
}

// expansion is the views whose paths are being followed.
type expansion struct {
	within []string
	count  *int
}

type expansionKey struct{}

// Expand is the key at the path of a view.
func (v View) Expand(ctx context.Context, named aliases.View) (View, error) {
	outer, ok := ctx.Value(expansionKey{}).(expansion)
	if !ok {
		outer.count = new(0)
	}
	inner := expansion{append(slices.Clip(outer.within), named.Name), outer.count}
	switch *inner.count++; {
	case named.Path == "":
		return v, fault.New(fault.ErrInvalid, "the view %s on line %d of %s is not understood; problems.txt says why", named.Name, named.Line, named.File)
	case slices.Contains(outer.within, named.Name):
		return v, fault.New(fault.ErrInvalid, "the view %s refers to itself: %s", named.Name, strings.Join(inner.within, " → "))
	case *inner.count > maxExpanded:
		return v, fault.New(fault.ErrInvalid, "the view %s is made of more than %d others", inner.within[0], maxExpanded)
	}
	return v.Follow(context.WithValue(ctx, expansionKey{}, inner), v, named.Path)
}
