package layout_test

import (
	"bytes"
	"testing"
)

// An attribute that is lost with its name must not pass for one that was never written.
func TestSeriesWithALostAttribute(t *testing.T) {
	for name, path := range map[string]string{
		"unitSI":        "@si/" + meshData,
		"value":         "sources/meshes/E.y/data.raw",
		"shape":         "sources/meshes/E.y/data.raw",
		"meshesPath":    meshData,
		"particlesPath": particleData,
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			file := s.fixture("openpmd/unchecked_1.h5")
			const nameOffset = 8 // in an attribute message, which starts with its version
			file[bytes.Index(file, []byte(name+"\x00"))-nameOffset] = 0x7f
			s.write("sim_1.h5", file)
			s.write("sim_2.h5", s.fixture("openpmd/unchecked_2.h5"))
			s.open(quiet, "sim_%T.h5")
			s.wantError(path, "EIO")
			s.wantProblems("sim_1.h5")
		})
	}
}
