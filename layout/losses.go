package layout

import (
	"path"
	"slices"
	"strings"
)

// lossHint is what to add when a name is not found where a run's lost files may have had it:
// among its sources, detectors, keys, trains and aliases.
func (t *Tree) lossHint(at string) string {
	isOfData := func(name string) bool {
		return slices.Contains([]string{"sources", "detectors", "trains", "aliases"}, name)
	}
	// Programs probe for names such as .git and .zattrs.
	if strings.HasPrefix(path.Base(at), ".") || !slices.ContainsFunc(strings.Split(path.Dir(at), "/"), isOfData) {
		return ""
	}
	if _, _, snapshot, err := t.descend(at, nil); err == nil && snapshot != nil && snapshot.Run != nil {
		return snapshot.Run.LossHint()
	}
	return ""
}
