package exdf

import (
	"strings"

	"runfs/internal/h5"
)

// HasName is run.Prober.HasName.
func (s *source) HasName(name string) (bool, error) {
	return fromFirst(s, func(f *File) (bool, error) {
		_, err := f.Object(s.path() + "/" + strings.ReplaceAll(name, ".", "/"))
		if h5.IsAbsent(err) {
			return false, nil
		}
		return err == nil, err
	})
}
