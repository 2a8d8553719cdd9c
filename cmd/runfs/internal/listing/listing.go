// Package listing prints folders of the tree.
package listing

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"path"
	"strings"

	"runfs/cmd/runfs/internal/terminal"
	"runfs/layout"
)

var kindLetters = map[layout.Kind]string{layout.Folder: "d", layout.File: "-", layout.Symlink: "l"}

// Write lists a folder, or names a file, one to a line. Only a long listing resolves
// the children; it goes on past those that fail, and returns the first error.
func Write(ctx context.Context, w io.Writer, tree *layout.Tree, node *layout.Node, long bool) error {
	out := printer{bufio.NewWriter(w), terminal.Is(w)}
	if node.Kind() != layout.Folder {
		line := path.Base(node.Path())
		if long {
			line = longLine(line, node)
		}
		return cmp.Or(out.println(line), out.Flush())
	}
	entries, err := node.List(ctx)
	if err != nil {
		return err
	}
	var firstErr error
	for i := range entries.Len() {
		entry := entries.At(i)
		line := entry.Name
		if long {
			line, err = resolveLine(ctx, tree, node, entry)
			firstErr = cmp.Or(firstErr, err)
		}
		if err := out.println(line); err != nil {
			return err
		}
	}
	return cmp.Or(out.Flush(), firstErr)
}

func resolveLine(ctx context.Context, tree *layout.Tree, folder *layout.Node, entry layout.Entry) (string, error) {
	child, err := tree.Resolve(ctx, path.Join(folder.Path(), entry.Name))
	if err != nil {
		return fmt.Sprintf("%s %14s %-16s %s", kindLetters[entry.Kind], "?", "?", entry.Name), fmt.Errorf("%s: %w", entry.Name, err)
	}
	return longLine(entry.Name, child), nil
}

func longLine(name string, node *layout.Node) string {
	size := "-"
	switch node.Kind() {
	case layout.File:
		size = fmt.Sprint(node.Size())
	case layout.Symlink:
		name += " -> " + node.Target()
	}
	return fmt.Sprintf("%s %14s %s %s", kindLetters[node.Kind()], size, node.ModTime().Local().Format("2006-01-02 15:04"), name)
}

type printer struct {
	*bufio.Writer
	isTerminal bool
}

func (p printer) println(line string) error {
	if p.isTerminal {
		line = terminal.Escape(line)
	}
	_, _ = p.WriteString(line) // the error stays for the next call
	if err := p.WriteByte('\n'); err != nil || !p.isTerminal {
		return err
	}
	return p.Flush()
}

// outlineWidth is how many names an outline shows of a folder that has over four times as many.
const outlineWidth = 4

// Outline draws the tree, with the folders on the way to one path unfolded.
func Outline(ctx context.Context, w io.Writer, tree *layout.Tree, unfold string) error {
	return outline(ctx, w, tree, "", unfold, "  ")
}

func outline(ctx context.Context, w io.Writer, tree *layout.Tree, folder, unfold, indent string) error {
	node, err := tree.Resolve(ctx, folder)
	if err != nil {
		return err
	}
	entries, err := node.List(ctx)
	if err != nil {
		return err
	}
	for i := range entries.Len() {
		if i == outlineWidth && entries.Len() > 4*outlineWidth {
			_, err := fmt.Fprintf(w, "%s... %d more\n", indent, entries.Len()-i)
			return err
		}
		entry := entries.At(i)
		name, child := terminal.Escape(entry.Name), path.Join(folder, entry.Name)
		if entry.Kind == layout.Folder {
			name += "/"
		}
		if _, err = fmt.Fprintln(w, indent+name); err == nil && strings.HasPrefix(unfold+"/", child+"/") {
			err = outline(ctx, w, tree, child, unfold, indent+"  ")
		}
		if err != nil {
			return err
		}
	}
	return nil
}
