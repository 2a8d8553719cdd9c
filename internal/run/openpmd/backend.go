package openpmd

import (
	"path"
	"strings"

	"runfs/internal/adios"
	"runfs/internal/datafile"
	"runfs/internal/fault"
	"runfs/internal/run"
)

var otherBackEnds = map[string]string{".sst": "ADIOS2 SST", ".json": "JSON", ".toml": "TOML"}

// refuse knows the back ends that are not read by their endings.
func refuse(name string) (sure bool, why error) {
	ending := strings.ToLower(path.Ext(name))
	backEnd, ok := otherBackEnds[ending]
	if !ok {
		return false, nil
	}
	return ending == ".sst", fault.New(fault.ErrUnsupported, "this is the %s back end of openPMD; only HDF5, BP4 and BP5 are read", backEnd)
}

// findGroups gives the file the groups that openPMD's rules are about.
func (f *File) findGroups() (err error) {
	switch file := f.File.(type) {
	case datafile.Hierarchical:
		f.Hierarchy = file.Hierarchy()
	case *adios.File:
		f.steps, err = newStepTree(file)
		f.Hierarchy = f.steps
	default:
		err = fault.New(run.ErrOtherLayout, "%s has no groups", f.Identify().Location)
	}
	return err
}
