package catalog

import (
	"errors"
	"strings"

	"runfs/internal/backend"
	"runfs/internal/fault"
	"runfs/internal/store"
)

// errOtherFormat is for a sound file that shares only its ending with HDF5 files.
var errOtherFormat = errors.New("not HDF5")

const (
	netCDF3       = "netCDF-3"
	convertNetCDF = "convert it with 'nccopy -k nc4 OLD NEW'"
)

var otherFormats = []struct{ signature, name, cure string }{
	{"CDF\x01", netCDF3, convertNetCDF},
	{"CDF\x02", netCDF3, convertNetCDF},
	{"CDF\x05", netCDF3, convertNetCDF},
	{"\x0e\x03\x13\x01", "HDF4", "convert it with h4toh5"},
	{"MATLAB 5.0", "a MAT-file of version 7 or older", "save it again with -v7.3"},
}

// nameOtherFormat says what a file is instead, if err is that it is not HDF5 and its signature tells.
func nameOtherFormat(location store.Location, err error) error {
	if !errors.Is(err, backend.ErrUnknown) {
		return err
	}
	start := make([]byte, 16)
	if file, err := location.Open(); err == nil {
		_, _ = file.ReadAt(start, 0) // what is not read matches no signature
	}
	for _, other := range otherFormats {
		if strings.HasPrefix(string(start), other.signature) {
			return fault.New(fault.ErrUnsupported, "%s is %s, which is %w; %s", location, other.name, errOtherFormat, other.cure)
		}
	}
	return err
}
