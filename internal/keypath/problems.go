package keypath

import (
	"context"
	"errors"
	"fmt"

	"runfs/internal/aliases"
	"runfs/internal/names"
	"runfs/internal/view"
)

// Problems names the aliases of keys that their source lacks, and the views that are broken.
// One file serves many runs, so a source that this run lacks is no problem.
func Problems(ctx context.Context, v view.View) []string {
	v.UseAliases(ctx)
	v = v.WithoutTrains()
	// Without trains, no position is in range.
	v.Follow = walker{func(name string) bool { return name != "index" && name != "parts" && name != "trains_per_part" }}.follow
	var lines []string
	seen := map[string]bool{}
	for _, alias := range v.Aliases {
		if err := lackedKey(v, alias); err != nil && !seen[alias.Name] {
			lines = append(lines, fmt.Sprintf("the alias %s: %v", alias.Name, err))
		}
		seen[alias.Name] = true
	}
	views := v.Views(ctx)
	lines = append(lines, views.Problems...)
	for _, named := range views.List {
		if !seen[named.Name] && named.Path != "" && ctx.Err() == nil {
			if _, err := v.Expand(ctx, named); err != nil && !errors.Is(err, view.ErrNoSource) {
				lines = append(lines, fmt.Sprintf("%s: line %d: the view %s: %v", named.File, named.Line, named.Name, err))
			}
		}
		seen[named.Name] = true
	}
	if views.Err != nil {
		lines = append(lines, "the views cannot be read: "+views.Err.Error())
	}
	for i, line := range lines {
		lines[i] = names.Printable(line)
	}
	return lines
}

// lackedKey opens no dataset. What keeps a source's keys from being listed is reported with the source.
func lackedKey(v view.View, alias aliases.Alias) error {
	if alias.Key == "" || v.Run.Whole.Sources[alias.Source] == nil {
		return nil
	}
	source, _ := v.Run.Whole.FindSource(alias.Source)
	if full, err := source.FullKey(alias.Key); full != "" || err != nil {
		return nil
	}
	_, err := v.SourceAndKey(alias.Source, alias.Key)
	return err
}
