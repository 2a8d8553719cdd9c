// Package completion finds the ways in which a path of a tree may go on.
package completion

import (
	"context"
	_ "embed"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"runfs/internal/format"
	"runfs/internal/names"
	"runfs/internal/selector"
	"runfs/layout"
)

// Of a listing, which may have billions of names, so many are looked at. Nothing is offered
// beyond mostWords, since a shell would take a part for all, and fill in what that has in common.
const (
	mostSearched = 1_000_000
	mostWords    = 5000
)

// Bash is the script for that shell. Cobra's own fails in a word that has a comma.
//
//go:embed runfs.bash
var Bash string

// Word is a whole path, or the start of one.
type Word struct{ Text, Help string }

// OfPath is the paths that start with what was typed, up to the end of its last name. It reads no values.
func OfPath(ctx context.Context, tree *layout.Tree, typed string) []Word {
	above, start := path.Split(typed)
	folder, err := tree.FollowContext(ctx, above)
	if err != nil || folder.Kind() != layout.Folder {
		return nil
	}
	var words []Word
	switch {
	case selector.Is(start) && strings.Contains(start, "="):
		words = arguments(ctx, tree, folder, start)
	case start == "":
		words = listed(ctx, folder, start)
	default:
		words = append(listed(ctx, folder, start), unlisted(ctx, folder)...)
	}
	words = slices.DeleteFunc(words, func(w Word) bool {
		return !strings.HasPrefix(w.Text, start) || names.Printable(w.Text) != w.Text
	})
	for i := range words {
		words[i].Text = above + words[i].Text
	}
	return words
}

func listed(ctx context.Context, folder *layout.Node, start string) (words []Word) {
	listing, err := folder.List(ctx)
	if err != nil || listing.Len() > mostSearched {
		return nil
	}
	for i := range listing.Len() {
		entry := listing.At(i)
		if !strings.HasPrefix(entry.Name, start) {
			continue
		}
		if len(words) == mostWords {
			return nil
		}
		if entry.Kind != layout.File { // every symlink is to a folder
			entry.Name += "/"
		}
		words = append(words, Word{Text: entry.Name})
	}
	return words
}

func unlisted(ctx context.Context, folder *layout.Node) (words []Word) {
	files, _ := folder.Unlisted(ctx)
	for _, file := range files {
		if file.Kind != layout.File {
			file.Name += "/"
		}
		words = append(words, Word{file.Name, file.Help})
	}
	for _, row := range selectorsIn(ctx, folder) {
		if row.Argument != selector.Required {
			words = append(words, Word{"@" + row.Name + "/", row.Help})
		}
		if row.Argument != selector.None {
			words = append(words, Word{"@" + row.Name + "=", row.Help})
		}
	}
	return words
}

func selectorsIn(ctx context.Context, folder *layout.Node) []selector.Row {
	rows, _ := folder.Selectors(ctx)
	return selector.WithFormat(rows)
}

// arguments is what may follow a selector's =.
func arguments(ctx context.Context, tree *layout.Tree, folder *layout.Node, start string) (words []Word) {
	row, err := selector.Named(start)
	if err != nil || !slices.ContainsFunc(selectorsIn(ctx, folder), func(fits selector.Row) bool { return fits.Name == row.Name }) {
		return nil
	}
	stem, ending, choices := "@"+row.Name+"=", "/", row.Words()
	switch {
	case row.Name == "format":
		choices = format.Names()
	case row.Name == "join":
		stem, ending, choices = start[:strings.LastIndexAny(start, "=,:")+1], "", namesIn(ctx, tree, folder.Path())
	case row.TakesREF():
		if row.Name == "columns" {
			stem = start[:strings.LastIndexAny(start, "=,")+1]
		}
		ending, choices = "", append(choices, aliasesAbove(ctx, tree, folder.Path())...)
	}
	for _, choice := range choices {
		words = append(words, Word{Text: stem + choice + ending})
	}
	return words
}

// aliasesAbove is the aliases and views of the run that a folder is in.
func aliasesAbove(ctx context.Context, tree *layout.Tree, folder string) []string {
	for folder = "/" + folder; ; folder = path.Dir(folder) {
		if node, err := tree.Resolve(ctx, folder[1:]); err == nil && node.Role() == layout.RoleRun {
			return namesIn(ctx, tree, path.Join(folder, "aliases")[1:])
		}
		if folder == "/" {
			return nil
		}
	}
}

func namesIn(ctx context.Context, tree *layout.Tree, folder string) (all []string) {
	if node, err := tree.Resolve(ctx, folder); err == nil {
		for _, word := range listed(ctx, node, "") {
			all = append(all, strings.TrimSuffix(word.Text, "/"))
		}
	}
	return all
}

// ForShell is words as cobra's scripts take them. Only a file's name is followed by a space.
func ForShell(words []Word) ([]string, cobra.ShellCompDirective) {
	lines, directive := make([]string, len(words)), cobra.ShellCompDirectiveNoFileComp
	for i, word := range words {
		lines[i] = word.Text
		if word.Help != "" {
			lines[i] = cobra.CompletionWithDesc(word.Text, word.Help)
		}
		if _, name := path.Split(word.Text); name == "" || strings.Contains(name, "=") {
			directive |= cobra.ShellCompDirectiveNoSpace
		}
	}
	return lines, directive
}
