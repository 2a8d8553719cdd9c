package exdf

import (
	"slices"
	"strings"

	"runfs/internal/fault"
	"runfs/internal/run"
)

// readAuxiliaryList reads the sources that log what the DAQ dropped. Damage here spoils no others.
func (f *File) readAuxiliaryList() error {
	for _, section := range []string{"REDUCTION", "ERRATA"} {
		d, err := f.uncached("/METADATA/auxiliarySources/" + section)
		var items []string
		if err == nil {
			items, err = d.Strings()
		}
		if fault.IsMalformed(err) && !fault.IsAbsent(err) {
			f.note("its %s sources are left out: %v", section, err)
		} else if err != nil && !fault.IsAbsent(err) {
			return err
		}
		slices.Sort(items)
		for _, item := range slices.Compact(items) {
			path, inSection := strings.CutPrefix(item, section+"/")
			if cut := strings.LastIndexByte(path, '/'); inSection && cut > 0 && !strings.Contains("/"+path+"/", "//") {
				f.auxiliary = append(f.auxiliary, listed{section, path[:cut], path[cut+1:]})
			} else if item != "" {
				f.note("the list of %s sources has %q, which is not the name of one", section, item)
			}
		}
	}
	return nil
}

// auxiliarySources names them as EXtra-data does, since several aggregators may log under one name.
func auxiliarySources(r *run.Run, files []*File, origin string) map[string]*run.Source {
	byAggregator := map[listed]map[string][]*File{}
	for _, f := range files {
		name, _ := ParseName(f.Name())
		for _, item := range f.auxiliary {
			item.group = ""
			if byAggregator[item] == nil {
				byAggregator[item] = map[string][]*File{}
			}
			byAggregator[item][name.Aggregator] = slices.Compact(append(byAggregator[item][name.Aggregator], f))
		}
	}
	sources := map[string]*run.Source{}
	for item, holders := range byAggregator {
		for aggregator, own := range holders {
			name := item.source
			if aggregator != "" && (len(holders) > 1 || !endsInOrdinarySource(name, own)) {
				name = aggregator + "@" + name
			}
			backend := &source{id: r.ID.With(item.section, name), name: item.source, section: item.section, files: own}
			for _, other := range own[0].auxiliary {
				if other.section == item.section && other.source == item.source {
					backend.groups = append(backend.groups, other.group)
				}
			}
			shown := &run.Source{ID: backend.id, Name: name, Section: item.section, Origin: origin, Aggregator: aggregator, Backend: backend}
			for _, f := range own {
				shown.Files = append(shown.Files, f.File)
			}
			if i := slices.IndexFunc(r.Losses, func(l run.Loss) bool { return l.Aggregator == aggregator }); i >= 0 && aggregator != "" {
				shown.Lost = r.Losses[i].Cause
			}
			// Of a name in both sections, which no DAQ writes, the choice must not change between mounts.
			if other := sources[name]; other == nil || other.Section > shown.Section {
				sources[name] = shown
			}
		}
	}
	return sources
}

func endsInOrdinarySource(name string, files []*File) bool {
	return slices.ContainsFunc(files, func(f *File) bool {
		return slices.ContainsFunc(f.list, func(item listed) bool { return strings.HasSuffix(name, item.source) })
	})
}
