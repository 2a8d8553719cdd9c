package exdf

import (
	"fmt"
	"slices"

	"runfs/hdf"
	"runfs/internal/fault"
	"runfs/internal/h5"
)

// instrumentGroups is the index groups that the source list has of each instrument source.
func (f *File) instrumentGroups() map[string][]string {
	groups := map[string][]string{}
	for _, item := range f.list {
		if item.section == instrument {
			groups[item.source] = append(groups[item.source], item.group)
		}
	}
	return groups
}

// examineUnlisted looks at the groups of keys that the source list leaves out. They are shown all the same.
func (f *File) examineUnlisted(report func(source string, problems []error)) {
	groups := f.instrumentGroups()
	for _, source := range sortedKeys(groups) {
		object, err := f.Object(listed{instrument, source, ""}.dataPath())
		var links []hdf.Link
		if err == nil {
			links, err = object.Links()
		}
		if err != nil && !fault.IsAbsent(err) { // which each of its listed groups reports
			report(source, []error{err})
		}
		for _, link := range links {
			if item := (listed{instrument, source, link.Name}); link.Kind == hdf.HardLink && !slices.Contains(groups[source], link.Name) && f.hasKeys(item) {
				_, problems := f.indexProblems(item)
				report(source, problems)
			}
		}
	}
}

// hasKeys is true where it cannot tell.
func (f *File) hasKeys(item listed) (has bool) {
	err := f.eachKey(item, func(*h5.Dataset, error) { has = true })
	return has || err != nil
}

// absentGroups names, for each index group of a source's first file, the first later file that has no index for it.
func (d *details) absentGroups() (lines []string) {
	expected := map[string][]string{}
	for _, f := range d.files {
		groups := f.instrumentGroups()
		for _, source := range sortedKeys(groups) {
			if _, seen := expected[source]; !seen {
				expected[source] = groups[source]
			}
			expected[source] = slices.DeleteFunc(expected[source], func(group string) bool {
				if slices.Contains(groups[source], group) {
					return false
				}
				_, err := f.spans(listed{instrument, source, group}.indexPath())
				if err != nil {
					lines = append(lines, fmt.Sprintf("source %s: the keys of %s are lost in a file: %v", source, group, err))
				}
				return err != nil
			})
		}
	}
	return lines
}
