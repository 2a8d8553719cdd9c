package tree

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"runfs/internal/fault"
	"runfs/internal/names"
	"runfs/internal/parallel"
	"runfs/internal/quantity"
	"runfs/internal/run"
)

// duration is nil for a series, whose iterations are not times.
func (f runFolder) duration() any {
	if f.Run.Whole.Format.TrainsPerSecond == 0 {
		return nil
	}
	spanned := 0.0 // without the pauses between joined runs
	for _, r := range f.Run.Whole.Joined() {
		if trains := r.TrainsAmong(f.Run.Trains); len(trains) > 0 {
			spanned += float64(trains[len(trains)-1]-trains[0]) + 1
		}
	}
	return spanned / f.Run.Whole.Format.TrainsPerSecond
}

func (f runFolder) runNames() (all []string) {
	for _, r := range f.Run.Whole.Joined() {
		all = append(all, r.Name)
	}
	return all
}

// metadata says what is wrong in place of failing, since the rest of a report is still true.
func (f runFolder) metadata() (map[string]any, error) {
	metadata, err := f.Run.Whole.Details.Metadata()
	if fault.IsMalformed(err) {
		return map[string]any{"error": err.Error()}, nil
	}
	return metadata, err
}

func (f runFolder) info(context.Context) (any, error) {
	r, trains := f.Run.Whole, f.Run.Trains
	metadata, err := f.metadata()
	if err != nil {
		return nil, err
	}
	info := map[string]any{
		"format": r.Format.Name, "runs": f.runNames(), "train_count": len(trains), "first_train_id": nil, "last_train_id": nil,
		"duration_seconds": f.duration(), "suspect_trains": len(trains) - len(run.Without(trains, r.Suspect)),
		"sources": append([]string{}, r.SourceNames()...), "files": locations(r.Files), "lost_files": len(r.Losses),
		"auxiliary_sources": append([]string{}, slices.Sorted(maps.Keys(r.Auxiliary))...),
		"metadata":          metadata, "unfinished": append([]string{}, r.Unfinished...),
	}
	if len(trains) > 0 {
		info["first_train_id"], info["last_train_id"] = trains[0], trains[len(trains)-1]
	}
	iterations, err := r.Details.Iterations(trains)
	if iterations != nil {
		info["iterations"] = iterations
	}
	return info, err
}

// report is info.txt.
func (f runFolder) report(ctx context.Context, describe describer) (string, error) {
	metadata, err := f.metadata()
	if err != nil {
		return "", err
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, line := range f.overview() {
		_, _ = fmt.Fprintln(table, line)
	}
	groups, err := f.sourceLines(ctx, describe)
	for _, kind := range sourceKinds {
		if lines := groups[kind]; len(lines) > 0 {
			_, _ = fmt.Fprintf(table, "\n%s (%d)\n%s\n", kind, len(lines), strings.Join(lines, "\n"))
		}
	}
	if len(metadata) > 0 {
		_, _ = fmt.Fprintln(table, "\nMetadata")
	}
	for _, name := range slices.Sorted(maps.Keys(metadata)) {
		_, _ = fmt.Fprintf(table, "  %s\t%s\n", names.Printable(name), names.Printable(fmt.Sprint(metadata[name])))
	}
	_ = table.Flush() // a strings.Builder never fails
	return text.String(), err
}

func (f runFolder) overview() []string {
	r, trains := f.Run.Whole, f.Run.Trains
	lines := []string{"Format\t" + r.Format.Name, fmt.Sprintf("Trains\t%d", len(trains))}
	if len(trains) > 0 {
		lines[1] += fmt.Sprintf(", from %d to %d", trains[0], trains[len(trains)-1])
	}
	if suspect := len(trains) - len(run.Without(trains, r.Suspect)); suspect > 0 {
		lines[1] += fmt.Sprintf(" (%d suspect; @valid leaves them out)", suspect)
	}
	if seconds, ok := f.duration().(float64); ok {
		whole := uint64(seconds)
		lines = append(lines, fmt.Sprintf("Duration\t%d:%02d:%04.1f", whole/3600, whole/60%60, seconds-float64(whole/60*60)))
	}
	start := []uint64{0}
	if len(trains) > 0 && r.Details.Timestamps(trains[:1], start) == nil && start[0] != 0 {
		lines = append(lines, "Start\t"+time.Unix(0, int64(start[0])).UTC().Format("2006-01-02 15:04:05 UTC"))
	}
	if runs := f.runNames(); len(runs) > 1 {
		lines = append(lines, fmt.Sprintf("Runs\t%d: %s", len(runs), names.Printable(strings.Join(runs, ", "))))
	}
	var size int64
	for _, file := range r.Files {
		size += file.Size()
	}
	lines = append(lines, fmt.Sprintf("Files\t%d, %s", len(r.Files), quantity.Bytes(size)))
	if len(r.Auxiliary) > 0 {
		lines = append(lines, fmt.Sprintf("Auxiliary\t%d sources in auxiliary/, on what the DAQ reduced or dropped", len(r.Auxiliary)))
	}
	if len(r.Losses) > 0 {
		lines = append(lines, fmt.Sprintf("Lost\t%d more; see problems.txt", len(r.Losses)))
	}
	if len(r.Unfinished) > 0 {
		lines = append(lines, "Left out\t"+names.Printable(strings.Join(r.Unfinished, ", "))+": still being written")
	}
	return lines
}

var (
	sourceKinds   = []string{"Detectors", "Instrument sources", "Control sources", "Meshes", "Particle species", "Legacy names"}
	kindOfSection = map[string]string{"INSTRUMENT": sourceKinds[1], "CONTROL": sourceKinds[2], "meshes": sourceKinds[3], "particles": sourceKinds[4]}
)

// sourceLines has a line for each source, by kind.
func (f runFolder) sourceLines(ctx context.Context, describe describer) (map[string][]string, error) {
	r := f.Run.Whole
	all := r.SourceNames()
	detectors, isModule := f.detectorLines(ctx, describe)
	merged := slices.ContainsFunc(all, func(name string) bool { return r.Sources[name].Origin != r.Sources[all[0]].Origin })
	all = slices.DeleteFunc(all, func(name string) bool { return isModule[name] || isModule[r.Sources[name].Legacy()] })
	kinds, lines := make([]string, len(all)), make([]string, len(all))
	err := parallel.Each(ctx, len(all), func(i int) error {
		source := r.Sources[all[i]]
		lines[i] = "  " + names.Printable(source.Name) + "\t"
		if current := r.Current(source); current != nil {
			kinds[i], lines[i] = sourceKinds[5], lines[i]+"-> "+names.Printable(current.Name)
			return nil
		}
		kinds[i] = kindOfSection[source.Section]
		lines[i] += describe(ctx, source)
		if merged {
			lines[i] += ", from " + names.Printable(source.Origin)
		}
		return ctx.Err()
	})
	byKind := map[string][]string{sourceKinds[0]: detectors}
	for i, kind := range kinds {
		byKind[kind] = append(byKind[kind], lines[i])
	}
	return byKind, err
}
