package tree

import (
	"context"
	"slices"

	"runfs/internal/h5"
	"runfs/internal/names"
	"runfs/internal/run"
)

// files is the HDF5 files of the run's folder, each as a plain file.
func (f runFolder) files() *Node {
	r := f.Run.Whole
	return &Node{
		List: func(context.Context) (names.Listing, error) {
			entries := make(names.Entries, 0, len(r.Files)+len(r.Beside))
			for _, file := range r.Files {
				entries = append(entries, names.Entry{Name: file.Name(), Kind: names.Folder})
			}
			for _, file := range r.Beside {
				entries = append(entries, names.Entry{Name: file.Location.Base(), Kind: names.Folder})
			}
			return entries.Sorted(), nil
		},
		Lookup: func(ctx context.Context, name string) (*Node, error) {
			if i := slices.IndexFunc(r.Files, func(file *h5.File) bool { return file.Name() == name }); i >= 0 {
				return Plain(r.Files[i], f.Inputs)
			}
			if i := slices.IndexFunc(r.Beside, func(file run.FileBeside) bool { return file.Location.Base() == name }); i >= 0 {
				return f.fileBeside(ctx, r.Beside[i])
			}
			return nil, Absent(name)
		},
	}
}

func (f runFolder) fileBeside(ctx context.Context, beside run.FileBeside) (node *Node, err error) {
	f.Inputs.Use(ctx, beside.Location)
	file, err := beside.Open()
	if err == nil {
		node, err = Plain(file, f.Inputs)
	}
	if err != nil {
		return brokenFolder(err)
	}
	return node, nil
}

// unlessUnopened leaves only problems.txt and files/ of a run of which no file opens, so that it cannot pass for empty.
func (f runFolder) unlessUnopened(all items) items {
	cause := f.Run.Whole.Unopened()
	for i, it := range all {
		switch {
		case cause == nil || it.name == "problems.txt" || it.name == "files":
		case it.kind == names.Folder:
			all[i].make = func(context.Context) (*Node, error) { return refusedFolder(cause), nil }
		default:
			all[i] = it.refused(cause)
		}
	}
	return all
}
