package exdf

import (
	"strings"

	"runfs/internal/fault"
)

// HasName is run.Prober.HasName.
func (s *source) HasName(name string) (bool, error) {
	return fromFirst(s, func(f *File) (bool, error) {
		_, err := f.Object(s.path() + "/" + strings.ReplaceAll(name, ".", "/"))
		if fault.IsAbsent(err) {
			return false, nil
		}
		return err == nil, err
	})
}
