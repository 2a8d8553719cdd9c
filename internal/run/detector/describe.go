package detector

import (
	"fmt"
	"strconv"
	"strings"

	"runfs/internal/run"
)

// Describe adds to a source's @info.json.
func (d *Detector) Describe(v *run.View, info map[string]any) error {
	a, err := Of(d.variant(d.chosen, v.ValidOnly, false)).align()
	if err != nil {
		return err
	}
	modules := map[string]string{}
	for i, m := range d.modules {
		if m.source != nil && d.chosen.has(i) {
			modules[strconv.Itoa(i)] = m.source.Name
		}
	}
	info["kind"], info["corrected"], info["module_count"], info["modules"] = d.Kind.Name, d.Corrected, len(d.modules), modules
	info["mismatched_trains"] = append([]uint64{}, a.mismatchedAmong(v.Trains)...)
	return nil
}

// ModuleSummary is like "13 of 16 modules, missing 0, 6-7".
func (d *Detector) ModuleSummary() string {
	var missing []string
	count := 0
	for i := 0; i < len(d.modules); i++ {
		if d.modules[i].source != nil {
			count++
			continue
		}
		first := i
		for i+1 < len(d.modules) && d.modules[i+1].source == nil {
			i++
		}
		missing = append(missing, strconv.Itoa(first))
		if i > first {
			missing[len(missing)-1] += "-" + strconv.Itoa(i)
		}
	}
	summary := fmt.Sprintf("%d of %d modules", count, len(d.modules))
	if missing != nil {
		summary += ", missing " + strings.Join(missing, ", ")
	}
	return summary
}
