package tree

import (
	"context"
	"slices"

	"runfs/internal/adios"
	"runfs/internal/datafile"
	"runfs/internal/h5"
	"runfs/internal/inputs"
	"runfs/internal/names"
	"runfs/internal/run"
	"runfs/internal/run/steps"
	"runfs/internal/view"
)

// PlainForm shows a file without regard to any standard that it follows: HDF5 as groups, and an ADIOS2 dataset as a run of steps.
func PlainForm(file datafile.File, folders *inputs.Folders) (*Node, error) {
	dataset, ok := file.(*adios.File)
	if !ok {
		return Plain(file.(*h5.File), folders)
	}
	r, err := steps.Of(dataset)
	if err != nil {
		return nil, err
	}
	node := Run(view.OfRun(r, folders, view.Naming{Follow: FollowView}))
	node.Weight += r.Weight()
	return node, nil
}

// files is the files of the run's folder, each in its plain form.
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
			if i := slices.IndexFunc(r.Files, func(file datafile.File) bool { return file.Name() == name }); i >= 0 {
				return PlainForm(r.Files[i], f.Inputs)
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
		node, err = PlainForm(file, f.Inputs)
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
