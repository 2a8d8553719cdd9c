package convention

import (
	"context"
	"regexp"
	"strings"

	"runfs/internal/array"
	"runfs/internal/labelled"
	"runfs/internal/run"
	"runfs/internal/work"
)

var pulseEnergies = regexp.MustCompile(`^data\.intensity(AUX)?(Sa1|Sa3)?TD$`)

// key is a key of a run, whose meaning is being worked out.
type key struct {
	reader
	ctx    context.Context
	run    *run.Run
	source string
	name   string
}

// MarkKey adds the marks of a key's entries, which are as they are stored.
func MarkKey(ctx context.Context, in *run.KeyView, e labelled.Entries) (labelled.Entries, error) {
	k := &key{ctx: ctx, run: in.View.Whole, source: in.Source.Name, name: in.Name}
	if canHaveMarks(e.Values) {
		e.Marks = findMarks(e.Values, e.Values.DType(), subject{key: k})
	}
	return e, k.err
}

// xgmPadding is what follows the last pulse of a train, in an X-ray gas monitor's pulse energies.
func xgmPadding(k *key, f *found) bool {
	if !pulseEnergies.MatchString(k.name) {
		return false
	}
	if !strings.Contains(k.source, "XGM/DOOCS") && !strings.Contains(k.source, "XGMD/DOOCS") {
		class, err := k.deviceClass()
		if k.failed(err) {
			f.unknown("the device's class", err)
			return true
		}
		if !strings.HasPrefix(class, "DoocsXGM") {
			return false
		}
	}
	one, _ := array.ParseElement(f.By.Type, "1")
	f.mark("the padding after an XGM's last pulse", one)
	return true
}

type classKey work.ID

// deviceClass is in the control source that has the name of a channel's device.
func (k *key) deviceClass() (string, error) {
	name, _, _ := strings.Cut(k.source, ":")
	device := k.run.Sources[name]
	if device == nil {
		return "", nil
	}
	return work.Load(k.ctx, k.run.Cache, classKey(device.ID), func() (string, int64, error) {
		values, err := device.RunValues()
		class, _ := values["classId.value"].(string)
		return class, int64(len(class)), err
	})
}
