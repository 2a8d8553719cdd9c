// Package run is the model of a run, whatever its format: trains, sources,
// keys, and views of some of their rows.
package run

import (
	"context"
	"maps"
	"slices"
	"strings"

	"runfs/cache"
	"runfs/internal/datafile"
	"runfs/internal/fault"
	"runfs/internal/index"
	"runfs/internal/names"
	"runfs/internal/store"
	"runfs/internal/work"
)

// Format is what a run's kind of input says of its trains.
type Format struct {
	Name string
	// TrainsPerSecond is 0 where trains are not times.
	TrainsPerSecond float64
	// HasUnitSI says that keys have a factor to SI units, and may end in preallocated rows.
	HasUnitSI bool
	// IsPlain says that the run already shows all that its file has, so it has no files/.
	IsPlain bool
}

// Run is an immutable snapshot of a run.
type Run struct {
	ID      work.ID // stands for the versions of its files
	Format  Format
	Name    string   // of its folder, file or pattern
	Number  uint64   // by the names of its files; 0 if they have none
	Trains  []uint64 // ascending, each once
	Suspect []uint64 // those of them that no file has as valid
	Sources map[string]*Source
	// Auxiliary is the sources in which the DAQ logs what it reduced or dropped.
	Auxiliary map[string]*Source
	Files     []datafile.File
	Losses    []Loss
	Notes     []string // problems that were seen on opening, other than Losses
	// Unfinished names what is left out for now, because it is still being written.
	Unfinished []string
	// Beside is the other data files of its folder: those that are lost, and those that are no part of it.
	Beside  []FileBeside
	Details Details
	Cache   *cache.Cache

	merged, joined []*Run
}

// FileBeside is opened only when it is looked up.
type FileBeside struct {
	Location store.Location
	Open     func() (datafile.File, error)
}

// Details is what is read of a run only when it is asked for.
type Details interface {
	// Timestamps sets the nanoseconds of those trains, which are ascending, that it knows
	// and that are still 0.
	Timestamps(trains []uint64, nanoseconds []uint64) error
	Metadata() (map[string]any, error)
	// Iterations describes those trains, if the format has something to say of each.
	Iterations(trains []uint64) ([]map[string]any, error)
	// Problems checks every index against its data.
	Problems(ctx context.Context) []string
}

// Loss is a file, or a part of one, that cannot be read.
type Loss struct {
	Aggregator string // whose sources it may have held
	Cause      error
}

// Source is a device, one of its channels, or an openPMD species.
type Source struct {
	ID      work.ID // stands for all that can be read of it
	Name    string
	Section string
	Origin  string
	Files   []datafile.File
	// Aggregator recorded it; it is empty where the file's name does not say.
	Aggregator string
	// Lost is why some of its data may be missing.
	Lost error
	// Runs is how many of joined runs have it. It is 0 outside a join.
	Runs int
	Backend

	standsIn bool // for a source of an earlier run, which may be what was lost
}

// Backend reads a source in one format. It keeps what it has read in the cache.
type Backend interface {
	// Legacy is the current name of a source that is only a link to it, or "".
	Legacy() string
	// Keys is sorted.
	Keys() ([]string, error)
	// Key opens one of Keys.
	Key(name string) (Key, error)
	// Groups names the index groups, without opening any key where that can be avoided.
	Groups() ([]string, error)
	GroupOf(key string) string
	Index(group string) (*index.Index, error)
	// RunValues is nil for a source that has none.
	RunValues() (map[string]any, error)
}

// Trimmer is a Backend whose parts may end in preallocated rows.
type Trimmer interface {
	UsedRows(ctx context.Context, part int) (int64, error)
}

// KeyTrimmer is a Backend each of whose keys may end in preallocated rows of its own.
type KeyTrimmer interface {
	// RowsAreEntries is false for a key with one entry a train, whose first axis has the rows.
	RowsAreEntries(key string) (bool, error)
	UsedRowsOf(ctx context.Context, key string, train uint64) (int64, error)
}

// SourceNames is sorted.
func (r *Run) SourceNames() []string { return slices.Sorted(maps.Keys(r.Sources)) }

// Current returns the source that a legacy source stands for, or nil for any other.
func (r *Run) Current(source *Source) *Source {
	if target := r.Sources[source.Legacy()]; target != nil && target.Legacy() == "" {
		return target
	}
	return nil
}

// FindSource looks up a name that a person typed, and follows a legacy name.
func (r *Run) FindSource(name string) (*Source, error) {
	source := r.Sources[name]
	if source == nil {
		return nil, fault.New(fault.ErrNotFound, "there is no source %q%s%s", name, names.Suggest(name, r.SourceNames()), r.LossHint())
	}
	if current := r.Current(source); current != nil {
		return current, nil
	}
	return source, nil
}

// ControlSection is the section whose keys open without their ".value".
const ControlSection = "CONTROL"

// FullKey completes a key's name. It is "" if there is no such key.
func (s *Source) FullKey(name string) (string, error) {
	keys, err := s.Keys()
	if err != nil {
		return "", err
	}
	if _, found := slices.BinarySearch(keys, name); found {
		return name, nil
	}
	if _, found := slices.BinarySearch(keys, name+".value"); found && s.Section == ControlSection {
		return name + ".value", nil
	}
	if deriver, ok := s.Backend.(Deriver); ok {
		if derived, err := deriver.Derives(name); derived || err != nil {
			return name, err
		}
	}
	return "", nil
}

// GroupsOf is the index groups of one key or, if key is "", of all the source's keys.
func (s *Source) GroupsOf(key string) ([]string, error) {
	if key != "" {
		return []string{s.GroupOf(key)}, nil
	}
	keys, err := s.Keys()
	groups := make([]string, len(keys))
	for i, name := range keys {
		groups[i] = s.GroupOf(name)
	}
	slices.Sort(groups)
	return slices.Compact(groups), err
}

// Problems is the lines of problems.txt. It looks at every index and dataset, and fails only if ctx ends.
func (r *Run) Problems(ctx context.Context) ([]string, error) {
	var lines []string
	for _, loss := range r.Losses {
		lines = append(lines, "skipped "+loss.Cause.Error()+r.affected(loss))
	}
	lines = slices.Concat(lines, r.Notes, r.Details.Problems(ctx))
	for i, line := range lines {
		lines[i] = names.Printable(line)
	}
	return lines, ctx.Err()
}

// LossHint ends the error for a name that is not found. It is empty unless the run has lost something.
func (r *Run) LossHint() string {
	if len(r.Losses) == 0 {
		return ""
	}
	return "; the run has lost files, which may have had it: see problems.txt"
}

// Unopened is the error for all the data of a run of which no file opens, and else nil.
func (r *Run) Unopened() error {
	if len(r.Files) > 0 || len(r.Losses) == 0 {
		return nil
	}
	return fault.New(fault.ErrUnreadable, "no file of the run can be read; see problems.txt: %w", r.Losses[0].Cause)
}

func (r *Run) affected(loss Loss) string {
	var affected []string
	for _, name := range r.SourceNames() {
		if source := r.Sources[name]; source.Lost != nil && source.Aggregator == loss.Aggregator {
			affected = append(affected, name)
		}
	}
	if len(affected) == 0 {
		return ""
	}
	return "; these sources need @partial: " + strings.Join(affected, ", ")
}

// Weight estimates the memory that the run holds.
func (r *Run) Weight() int64 {
	weight := int64(8*(len(r.Trains)+len(r.Suspect)) + 256*(len(r.Notes)+len(r.Unfinished)+len(r.Losses)+len(r.Beside)))
	for _, source := range r.Sources {
		weight += int64(512 + 24*len(source.Files))
	}
	for _, part := range slices.Concat(r.merged, r.joined) {
		weight += part.Weight()
	}
	return weight
}
