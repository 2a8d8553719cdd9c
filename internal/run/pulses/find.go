// Package pulses shows the X-ray pulses of each beamline as a source, from a run's timing source.
package pulses

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"runfs/internal/fault"
	"runfs/internal/parallel"
	"runfs/internal/run"
	"runfs/internal/work"
)

// timingKind is a way in which runs record their pulses.
type timingKind struct {
	isCandidate func(*run.Source) bool
	keys        []string // that it must have
	// isTable says that its one key is the bunch table. Else a decoder has listed each beamline's IDs.
	isTable bool
}

func isPatternChannel(s *run.Source) bool { return strings.HasSuffix(s.Name, ":outputBunchPattern") }
func isControl(s *run.Source) bool        { return s.Section == run.ControlSection }

// timingKinds is in the order of preference.
var timingKinds = []timingKind{
	{isPatternChannel, []string{"data.bunchPatternTable"}, true},
	{isControl, []string{"bunchPatternTable"}, true},
	{isControl, []string{"sase1.pulseIds", "sase1.nPulses"}, false},
}

// timing is the source that records a run's pulses.
type timing struct {
	*run.Source
	kind timingKind
}

type foundKey work.ID

// All is the sources sase1, sase2 and sase3, or none if the run has no timing source. It reads no values.
func All(ctx context.Context, r *run.Run) ([]*run.Source, error) {
	return work.Load(ctx, r.Cache, foundKey(r.ID), func() ([]*run.Source, int64, error) {
		if len(r.Joined()) > 1 {
			all, err := allJoined(ctx, r)
			return all, int64(len(all) * (512 + 32*len(r.Files))), err
		}
		t, err := findTiming(ctx, r)
		if t.Source == nil || err != nil {
			return nil, 0, err
		}
		laser := laserOf(r, t)
		var all []*run.Source
		for _, xray := range beamlines {
			source := *t.Source // which has its files, and what they have lost
			source.ID, source.Name, source.Section = t.ID.With("pulses", xray.name, fmt.Sprint(laser.mask)), xray.name, "INSTRUMENT"
			source.Backend = &Beamline{timing: t, cache: r.Cache, xray: xray, laser: laser}
			all = append(all, &source)
		}
		return all, 2048, nil
	})
}

// findTiming gives no Source if the run has none.
func findTiming(ctx context.Context, r *run.Run) (timing, error) {
	names := r.SourceNames()
	for _, kind := range timingKinds {
		candidates := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !kind.isCandidate(r.Sources[name]) })
		fits := make([]bool, len(candidates))
		err := parallel.Each(ctx, len(candidates), func(i int) (err error) {
			source := r.Sources[candidates[i]]
			// Damage in some motor must not hide the pulses. In a timing channel, reading it says why.
			if fits[i], err = hasAll(source, kind.keys); fault.IsMalformed(err) {
				fits[i], err = isPatternChannel(source), nil
			}
			return err
		})
		if err != nil {
			return timing{}, err
		}
		if i := slices.Index(fits, true); i >= 0 {
			return timing{r.Sources[candidates[i]], kind}, nil
		}
	}
	return timing{}, nil
}

func hasAll(source *run.Source, keys []string) (has bool, err error) {
	prober, has := source.Backend.(run.Prober)
	for i := 0; has && i < len(keys); i++ {
		has, err = prober.HasName(keys[i])
	}
	return has, err
}

// The bits of a word in the bunch table, as in European XFEL's euxfel_bunch_pattern.
const (
	destinationShift = 18
	destinationMask  = 0xf << destinationShift
	softKick         = 1 << 27
)

var beamlines = []beam{
	{name: "sase1", mask: destinationMask | softKick, bits: 4 << destinationShift},
	{name: "sase2", mask: destinationMask, bits: 2 << destinationShift},
	{name: "sase3", mask: destinationMask | softKick, bits: 4<<destinationShift | softKick},
}

// laserBits has the bit of each instrument's pump laser.
var laserBits = map[string]int{"MID": 9, "HED": 9, "SPB": 10, "FXE": 11, "SQS": 12, "SCS": 13}

// laserOf is the pump laser of the one instrument that has sources in the run.
func laserOf(r *run.Run, t timing) beam {
	laser := beam{name: "laser"}
	var instruments []string
	for name := range r.Sources {
		if prefix, _, found := strings.Cut(name, "_"); found && laserBits[prefix] > 0 && !slices.Contains(instruments, prefix) {
			instruments = append(instruments, prefix)
		}
	}
	slices.Sort(instruments)
	const unknown = "each instrument's pump laser has its own bit in the bunch table, and the run has sources of "
	switch {
	case !t.kind.isTable:
	case len(instruments) == 0:
		laser.refusal = fault.New(fault.ErrInvalid, unknown+"none; mount it with the instrument's files%s", r.LossHint())
	case len(instruments) > 1:
		laser.refusal = fault.New(fault.ErrInvalid, unknown+"%s; choose pulses with @entries", strings.Join(instruments, " and "))
	default:
		laser.mask = 1 << laserBits[instruments[0]]
		laser.bits = laser.mask
	}
	return laser
}
