package layout_test

import (
	"errors"
	"strings"
	"testing"

	"runfs/layout"
)

func TestPatternWithAnyEnding(t *testing.T) {
	s := newScene(t)
	s.copyFolder("openpmd/files", ".")
	for _, name := range []string{"sim_5", "sim_5.h5.tmp", "sim_x.json", "two_1.h5", "two_2.json", "adios_1.bp"} {
		s.write(name, nil)
	}
	s.open(quiet, "sim_%T.%E")
	s.wantTrains("", 0, 20, 100)
	s.open(quiet, "sim_%02T.%E")
	s.wantTrains("", 20, 100)
	s.open(quiet, ".")
	s.wantTrains("sim_%T.%E/", 0, 20, 100)

	for source, want := range map[string]struct {
		kind error
		text string
	}{
		"two_%T.%E":   {layout.ErrInvalid, ".h5 and .json"},
		"adios_%T.%E": {layout.ErrUnsupported, "BP3"},
		"none_%T.%E":  {layout.ErrNotFound, "none_%T.%E: no file matches"},
	} {
		if _, err := s.tryOpen(quiet, source); !errors.Is(err, want.kind) || !strings.Contains(err.Error(), want.text) {
			t.Errorf("%s: %v", source, err)
		}
	}
}
