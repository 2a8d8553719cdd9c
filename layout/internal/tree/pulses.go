package tree

import (
	"context"

	"runfs/internal/fault"
	"runfs/internal/run/pulses"
)

const pulsesName = "pulses"

// pulses is a run's pulses/.
func (f runFolder) pulses(ctx context.Context) (*Node, error) {
	sources, err := pulses.All(ctx, f.Run.Whole)
	if err != nil {
		return nil, err
	}
	if len(sources) == 0 {
		return nil, fault.New(fault.ErrNotFound, "the run has no timing source, such as a TIMESERVER:outputBunchPattern%s", f.Run.Whole.LossHint())
	}
	var all items
	for _, source := range sources {
		all = append(all, subfolder(source.Name, func() *Node { return sourceNode(f.InSource(source)) }))
	}
	return all.folder(), nil
}

// hasPulses is true where that cannot be told, so that opening the folder says why.
func (f runFolder) hasPulses(ctx context.Context) bool {
	sources, err := pulses.All(ctx, f.Run.Whole)
	return len(sources) > 0 || err != nil
}
