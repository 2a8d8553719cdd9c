package selector

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"runfs/internal/fault"
	"runfs/internal/labelled"
	"runfs/internal/names"
	"runfs/internal/run/detector"
	"runfs/internal/view"
)

// inDetector is a selector that stands only in a whole detector and its keys.
func inDetector(s Selector, apply func(context.Context, *Narrowed, *detector.Detector) error) Func {
	return func(ctx context.Context, v *Narrowed) error {
		d := detector.Of(v.Source)
		if d == nil {
			return s.Invalid(errors.New("it is for the whole detectors in a run's detectors/"))
		}
		return apply(ctx, v, d)
	}
}

func parseFrameID(text string) (uint64, error) {
	id, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		return 0, fmt.Errorf("%q is not an ID", text)
	}
	return id, nil
}

// parseIDSet reads a list, or a range whose step counts IDs.
func parseIDSet(text string) (has func(id uint64) bool, err error) {
	if !strings.Contains(text, ":") {
		list, err := parseList(text, parseFrameID)
		slices.Sort(list)
		return func(id uint64) bool { _, found := slices.BinarySearch(list, id); return found }, err
	}
	var first, end uint64
	firstText, endText, step, err := splitRange(text)
	if err == nil && firstText != "" {
		first, err = parseFrameID(firstText)
	}
	if err == nil && endText != "" {
		end, err = parseFrameID(endText)
	}
	return func(id uint64) bool {
		return id >= first && (endText == "" || id < end) && (id-first)%uint64(step) == 0
	}, err
}

func parseFrameIDs(id detector.ID) func(Selector) (Func, error) {
	return func(s Selector) (Func, error) {
		has, err := parseIDSet(s.Argument)
		return func(_ context.Context, v *Narrowed) error {
			key := ""
			if v.Key != nil {
				key = v.Key.Name
			}
			if err := detector.CheckIDs(v.Source, key, id); err != nil {
				return s.explained(err)
			}
			return s.explained(v.Narrow(detector.ByID(id, func(_, id uint64) bool { return has(id) })))
		}, err
	}
}

func parseModules(s Selector) (Func, error) {
	positions, err := parsePositions(s.Argument)
	return inDetector(s, func(_ context.Context, v *Narrowed, d *detector.Detector) error {
		modules := d.Sensor().Modules
		chosen, all := positions.Listed(modules)
		if !all {
			return s.Invalid(fmt.Errorf("the detector has the positions 0 to %d", modules-1))
		}
		if positions.List == nil {
			start, count := positions.Range.Over(modules)
			for i := range count {
				chosen = append(chosen, start+i*positions.Range.Step)
			}
		}
		v.Source = d.Only(chosen)
		return nil
	}), err
}

func parseMinModules(s Selector) (Func, error) {
	least, err := parseInt(s.Argument)
	if err == nil && least < 1 {
		err = errors.New("it must be positive")
	}
	return inDetector(s, func(_ context.Context, v *Narrowed, d *detector.Detector) error {
		return d.KeepWithModules(v.Run, least)
	}), err
}

// changing is a step that needs neither a context nor the settings.
func changing(s Selector, change func(labelled.Entries) (labelled.Entries, error)) view.Step {
	return view.Step{Apply: func(_ context.Context, e labelled.Entries, _ view.Settings) (labelled.Entries, error) {
		e, err := change(e)
		return e, s.explained(err)
	}}
}

func parseMasked(s Selector) (Func, error) {
	bits, base := uint64(math.MaxUint64), 10
	if text := strings.ToLower(s.Argument); text != "" {
		if strings.HasPrefix(text, "0x") || strings.HasPrefix(text, "0b") {
			base = 0
		}
		var err error
		if bits, err = strconv.ParseUint(text, base, 64); err != nil {
			return nil, fmt.Errorf("%q is not a set of bits", s.Argument)
		}
	}
	return adding(changing(s, func(e labelled.Entries) (labelled.Entries, error) {
		switch {
		case e.Marks != nil && s.Argument == "":
			return e.FillMarks(), nil
		case e.Marks != nil:
			return e, fault.New(fault.ErrInvalid, "bits are for a detector's mask; these values have marks, so leave the argument out")
		case e.Mask == nil:
			return e, fault.New(fault.ErrInvalid, "these values have neither marks nor a detector's mask of their shape; @nan=V turns a value into NaN")
		}
		return detector.Masked(e, bits, s.Text)
	})), nil
}

func parseSlab(s Selector) (Func, error) {
	return inDetector(s, func(_ context.Context, v *Narrowed, d *detector.Detector) error {
		v.Add(changing(s, d.Slab))
		return nil
	}), nil
}

func parseAssembled(s Selector) (Func, error) {
	return inDetector(s, func(ctx context.Context, v *Narrowed, d *detector.Detector) error {
		name := d.Name
		if s.Argument != "" {
			name = names.Unescape(s.Argument)
		}
		assembly, err := d.Assembly(ctx, v.Inputs, name)
		if err != nil {
			return fmt.Errorf("%s: %w", s.Text, err)
		}
		v.Add(changing(s, assembly.Assemble))
		return nil
	}), nil
}
