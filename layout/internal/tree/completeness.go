package tree

import (
	"context"
	"fmt"
	"strings"

	"runfs/internal/fault"
	"runfs/internal/format"
	"runfs/internal/names"
	"runfs/internal/run"
	"runfs/internal/work"
)

// describer says how complete a source is, for its line of info.txt.
type describer func(ctx context.Context, source *run.Source) string

// infoText is info.txt. A large run's has a field of one width for each source, so that its
// size needs no index, and it is filled in when it is read.
func (f runFolder) infoText(ctx context.Context) (format.Content, error) {
	if !f.Run.Whole.HasManyIndexes() {
		text, err := f.report(ctx, f.completeness)
		return format.Bytes([]byte(text)), err
	}
	total := int64(len(f.Run.Trains))
	width := len(tallyText(run.Tally{Trains: total, Entries: 1e12 - 1}, total, true))
	blank, err := f.report(ctx, func(context.Context, *run.Source) string { return strings.Repeat(" ", width) })
	return format.Deferred(f.ID, int64(len(blank)), work.Job[[]byte]{
		Name: "info.txt", Memory: 4 * int64(len(blank)),
		Run: func(ctx context.Context) ([]byte, int64, error) {
			text, err := f.report(ctx, func(ctx context.Context, source *run.Source) string {
				text := f.completeness(ctx, source)
				if len(text) > width {
					text = "see problems.txt"
				}
				return text + strings.Repeat(" ", width-len(text))
			})
			if err == nil && len(text) != len(blank) {
				err = fault.New(fault.ErrChanged, "the run's metadata read differently when info.txt was measured")
			}
			return []byte(text), int64(len(text)), err
		},
	}), err
}

// completeness goes by the index group with the most entries, such as a detector's frames.
func (f runFolder) completeness(ctx context.Context, source *run.Source) string {
	groups, err := source.Groups()
	fullest, lost := run.Tally{}, false
	for i := 0; i < len(groups) && err == nil; i++ {
		var tally run.Tally
		tally, err = f.Run.Tally(ctx, source, groups[i], nil)
		lost = lost || tally.Lost != nil
		if tally.Entries > fullest.Entries {
			fullest = tally
		}
	}
	if err != nil {
		return "cannot be read: " + names.Printable(err.Error())
	}
	return tallyText(fullest, int64(len(f.Run.Trains)), lost)
}

func tallyText(fullest run.Tally, total int64, lost bool) string {
	// Rounded down, so that 100% means every train.
	text := fmt.Sprintf("%3d%%  %d of %d trains", 100*fullest.Trains/max(total, 1), fullest.Trains, total)
	if fullest.Entries > fullest.Trains {
		text += fmt.Sprintf(", %d entries", fullest.Entries)
	}
	if lost {
		text += ", some data lost"
	}
	return text
}
