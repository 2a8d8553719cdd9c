// Package demo embeds the synthetic data that `runfs demo` mounts. The scripts demo.py and demo_more.py
// in scripts/fixtures write it.
package demo

import (
	"embed"
	"io/fs"
	"path"
	"slices"
	"strings"
)

//go:embed r0042/*.h5 r0042/*.yml r0042/*.geom more/*.h5 more/*/*.h5 more/*/*.yml
var files embed.FS

// Run is the run's folder. It holds its detector's geometry too, and the other examples in more/.
var Run fs.FS = runWithMore{}

const run, more = "r0042", "more"

type runWithMore struct{}

func embeddedName(name string) string {
	if first, _, _ := strings.Cut(name, "/"); first == more || !fs.ValidPath(name) {
		return name
	}
	return path.Join(run, name)
}

func (runWithMore) Open(name string) (fs.File, error) { return files.Open(embeddedName(name)) }

func (runWithMore) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := files.ReadDir(embeddedName(name))
	if name != "." || err != nil {
		return entries, err
	}
	folder, err := fs.Stat(files, more)
	entries = append(entries, fs.FileInfoToDirEntry(folder))
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, err
}
