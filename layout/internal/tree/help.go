package tree

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"runfs/internal/format"
	"runfs/internal/names"
	"runfs/internal/selector"
)

// These open in every folder. Package layout makes the log.
const (
	HelpName     = "@help"
	ErrorLogName = "@errors.log"
)

// Unlisted is a name that opens, but that its folder does not list.
type Unlisted struct {
	names.Entry
	Help string // may be empty
}

// fileHelp says what unlisted files hold, by their names or else their endings.
var fileHelp = map[string]string{
	HelpName: "The selectors and unlisted files of a folder", ErrorLogName: "The causes of your latest errors",
	"problems.txt": "What is damaged or missing", "keys.csv": "Every key, with its type, shape and units",
	"auxiliary":   "The sources in which the DAQ logs what it reduced or dropped",
	"changed.csv": "The settings that changed", "run.csv": "The run in one line", "table.csv": "The keys of @columns, side by side",
	"@runs.csv": "A line for each run; @columns=REF before it adds a key", "@datasets.csv": "Every dataset, with its type, shape and units",
	"@table.csv": "The scalars here, side by side", "@entries.csv": "A line for each entry", "@info.json": "Attributes and origin",
	"@data.h5": "Every key in view, as one HDF5 file", "@data.cxi": "The frames in view, for CrystFEL", "@run_values.json": "The RUN section",
	"@original.h5": "The file as it is stored", "@preview.png": "A plot of the group's NXdata",
	"axes": "The coordinates along each axis", "unreadable.csv": "The trains that cannot be read, and why", "summary.json": "Count, least, greatest, mean and spread",
	"value.txt": "The one value of what did not change", "groups.csv": "A line for each group of @by",

	".npy": "For NumPy", ".raw": "The bare bytes", ".csv": "As a table", ".json": "As JSON", ".h5": "As HDF5", ".mat": "For MATLAB",
	".cbf": "As CBF", ".tif": "As TIFF", ".png": "As a picture", ".zarr": "For xarray and Dask", "cbf": "An image to a file, as CBF", "frames": "An image to a file, as TIFF",
	".nhdr": "An NRRD header for data.raw", ".hdr": "An ENVI header for data.raw",
}

// Selectors is those that fit in a folder.
func (n *Node) Selectors(ctx context.Context) []selector.Row {
	switch {
	case n.View != nil:
		return selector.Fitting(ctx, *n.View)
	case n.Role == RoleGroup:
		return selector.In(selector.InGroup)
	case n.HoldsRuns:
		return selector.In(selector.InRuns)
	}
	return nil
}

// Unlisted is the names that open in a folder beside those of its listing and its selectors.
func (n *Node) Unlisted(ctx context.Context) (all []Unlisted) {
	var own names.Entries
	if n.Known != nil {
		own = n.Known(ctx)
	}
	listed := n.listed(ctx)
	for _, entry := range slices.Concat(own, files(ErrorLogName, HelpName)) {
		if !slices.Contains(listed, entry) {
			all = append(all, Unlisted{entry, cmp.Or(fileHelp[entry.Name], fileHelp[path.Ext(entry.Name)])})
		}
	}
	return all
}

// listed is empty where the names are generated, and may be billions.
func (n *Node) listed(ctx context.Context) names.Entries {
	listing, _ := n.List(ctx)
	entries, _ := listing.(names.Entries)
	return entries
}

func files(all ...string) (entries names.Entries) {
	for _, name := range all {
		entries = append(entries, names.Entry{Name: name, Kind: names.File})
	}
	return entries
}

// known is a folder's Known, if these are all its items.
func (all items) known(context.Context) (entries names.Entries) {
	for _, it := range all {
		entries = append(entries, names.Entry{Name: it.name, Kind: it.kind})
	}
	return entries
}

func (n *Node) help(ctx context.Context) (*Node, error) {
	var text strings.Builder
	line := func(name, help string) {
		fmt.Fprintln(&text, strings.TrimRight(fmt.Sprintf("  %-24s  %s", names.Printable(name), help), " "))
	}
	rows, examples := n.Selectors(ctx), n.examples(ctx)
	if rows == nil {
		text.WriteString("Most selectors stand in a run, a source, a key or a dataset. Here there is only:\n\n")
	} else {
		text.WriteString("A selector is an unlisted folder that shows this one, narrowed. They chain from left\nto right, and 'runfs help @NAME' has the other ways to write each. Here these work:\n\n")
	}
	for _, row := range selector.WithFormat(rows) {
		line(cmp.Or(examples[row.Name], row.Forms()[0]), row.Help)
	}
	text.WriteString("\nThese are not listed, but open by name:\n\n")
	for _, file := range n.Unlisted(ctx) {
		line(file.Name, file.Help)
	}
	return FileOf(format.Bytes([]byte(text.String()))), ctx.Err()
}

var runName = regexp.MustCompile(`^r\d+$`)

func (n *Node) examples(ctx context.Context) map[string]string {
	if n.View != nil {
		return selector.Examples(ctx, *n.View)
	}
	runs := slices.DeleteFunc(slices.Clone(n.listed(ctx)), func(entry names.Entry) bool { return !runName.MatchString(entry.Name) })
	if len(runs) < 2 {
		return map[string]string{"join": "@join=RUN,RUN"}
	}
	return map[string]string{"join": "@join=" + runs[0].Name + "," + runs[1].Name}
}
