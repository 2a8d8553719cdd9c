package tree

import (
	"context"
	"slices"
	"strings"

	"runfs/internal/names"
	"runfs/internal/run/detector"
	"runfs/internal/selector"
	"runfs/internal/view"
)

// runFolder is a run's folder.
type runFolder struct{ view.View }

// Run is the root of a run.
func Run(v view.View) *Node { return runFolder{v}.node() }

func (f runFolder) node() *Node {
	return &Node{
		Role: RoleRun, View: &f.View, Known: f.known,
		List: func(ctx context.Context) (names.Listing, error) {
			all := f.items(!f.Run.Whole.HasManyDatasets(), f.hasShortTable(ctx))
			return slices.DeleteFunc(all, func(it item) bool { return it.name == pulsesName && !f.hasPulses(ctx) }).entries(), nil
		},
		Lookup: func(ctx context.Context, name string) (*Node, error) {
			if !selector.Is(name) {
				return f.items(false, false).lookup(ctx, name)
			}
			return narrow(ctx, name, f.View, func(v view.View) *Node { return runFolder{v}.node() })
		},
	}
}

func (f runFolder) items(listsProblems, listsTable bool) items {
	return f.unlessUnopened(append(f.ownItems(listsProblems), f.tables(listsTable)...))
}

func (f runFolder) ownItems(listsProblems bool) items {
	return slices.Concat(
		items{
			textItem("README.txt", f.readme), fileItem("info.txt", f.infoText), jsonItem("info.json", f.info),
			textItem("problems.txt", f.problems).listedIf(listsProblems),
		},
		vectorItems("train_ids", f.Run.TrainIDs(), nil, 0).refused(f.Run.Incomplete(nil)),
		vectorItems("timestamps", f.Run.Timestamps(), nil, 0).refused(f.Run.Incomplete(nil)),
		items{
			subfolder("sources", func() *Node { return sourceTree{view: f.View, leaf: sourceNode}.folder("") }),
			subfolder("detectors", func() *Node { return detectorsFolder(f.View) }),
			{pulsesName, names.Folder, true, f.pulses},
			subfolder("trains", func() *Node { return trainsFolder(f.View) }),
			{"aliases", names.Folder, true, f.aliasFolder},
			subfolder("files", f.files).listedIf(!f.Run.Whole.Format.IsPlain),
			subfolder("auxiliary", func() *Node { return sourceTree{view: f.View, auxiliary: true, leaf: sourceNode}.folder("") }).
				listedIf(len(f.Run.Whole.Auxiliary) > 0),
		})
}

func (f runFolder) problems(ctx context.Context) (string, error) {
	lines, err := detector.Problems(ctx, f.Run.Whole)
	if err == nil {
		lines = append(lines, namingProblems(ctx, f.View)...)
		err = ctx.Err()
	}
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(names.Printable(line) + "\n")
	}
	return text.String(), err
}
