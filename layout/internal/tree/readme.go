package tree

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"runfs/internal/names"
	"runfs/internal/run"
)

// readmeText fits a terminal of 24 lines, with the prompt after it.
const readmeText = `This is a run, shown as read-only files by runfs.

  info.txt, problems.txt    its trains and sources; what is damaged or missing
  keys.csv, changed.csv     unlisted: every key; the settings that changed
  sources/SOURCE/KEY/       one quantity: data.npy, data.csv, trains/, stats/
  detectors/NAME/KEY/       all modules of a detector; try @masked/@assembled
  trains/ID/SOURCE/KEY.npy  the same data, train first
  aliases/, files/          short names; the HDF5 files as they are

  cd %s
  getfattr -d .             # type, shape and units
  python -c "import numpy; print(numpy.load('data.npy').shape)"

Selectors are unlisted folders that narrow the folder they are in. They chain:

  @index=0:10  @id=%d:  @entries=0  @roi=0:8,5:10  @valid  @parts=8/0
  @where=REF,500:end  @list=NAME        trains by a value; by a file in --inputs
  @sum/@by=REF,0.01/stats/groups.csv    a scan; try @by=cell/stats/mean.npy
  @columns=REF,REF/table.csv            in a run; @runs.csv in a folder of runs

A REF is an alias, or SOURCE+KEY with + for /. docs/analysis.md has examples.
In any folder, @help has what works there, and @errors.log why a read failed.
`

const seriesReadmeText = `This is an openPMD series, shown as read-only files by runfs.

  info.txt, problems.txt    iterations and sources; what is damaged or missing
  sources/meshes/KEY/       a field: data.npy, axes/NAME.npy, data.zarr/, stats/
  sources/particles/NAME/   a species: a key for each component; @entries.csv
  trains/ID/SOURCE/KEY.npy  the same data by iteration, which is called a train

  cd %s
  getfattr -d .             # type, shape and units
  python -c "import numpy; print(numpy.load('@index=-1/data.npy').shape)"

Selectors are unlisted folders that narrow the folder they are in. They chain:

  @si  @absolute            SI units; also positions with their offsets
  @index=-1  @id=%d:  @where=time,1e-12:end  @roi=0:8,5:10  @mean=0  @trim
  @where=energy,1e8:end     particles by their kinetic energy, in eV
  weighting/@index=-1/@by=energy,0:5e8:5e6/stats/sum.png    an energy spectrum

docs/openpmd.md has examples.
In any folder, @help has what works there, and @errors.log why a read failed.
`

func (f runFolder) readme(context.Context) (string, error) {
	var train uint64
	if len(f.Run.Trains) > 0 {
		train = f.Run.Trains[0]
	}
	text := readmeText
	if f.Run.Whole.Format.HasUnitSI {
		text = seriesReadmeText
	}
	return fmt.Sprintf(text, shellQuoted(f.exampleKey()), train), nil
}

// exampleKey prefers a measurement to a setting, and looks at only a few sources.
func (f runFolder) exampleKey() string {
	const mostTried = 4
	all := f.Run.Whole.SourceNames()
	isControl := func(name string) bool { return f.Run.Whole.Sources[name].Section == run.ControlSection }
	all = append(slices.DeleteFunc(slices.Clone(all), isControl), all...)
	for _, name := range all[:min(len(all), mostTried)] {
		keys, _ := f.Run.Whole.Sources[name].Keys()
		for _, key := range keys {
			if !strings.HasSuffix(key, "Id") && !strings.HasSuffix(key, ".timestamp") {
				return "sources/" + names.EncodePath(name) + "/" + names.Encode(key)
			}
		}
	}
	return "sources/SOURCE/KEY"
}

func shellQuoted(path string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:%+@=,"
	if strings.Trim(path, plain) == "" {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
