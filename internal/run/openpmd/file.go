// Package openpmd builds a run from an openPMD series, in HDF5 or ADIOS2.
package openpmd

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"runfs/internal/datafile"
	"runfs/internal/fault"
	"runfs/internal/run"
)

const meshes, variableBased = "meshes", "variableBased"

// File is what is read of a file on entering its series.
type File struct {
	datafile.File
	datafile.Hierarchy
	steps      *stepTree // the Hierarchy, if the file is an ADIOS2 dataset
	fileBased  bool
	pattern    string // iterationFormat
	iterations []*iteration
}

type iteration struct {
	file   *File
	number uint64
	path   string
	groups map[string]string // the path of each source
	err    error             // why its sources are not known
}

// read lists a file's iterations, and the sources in each.
func read(file datafile.File, alone bool) (run.File, error) {
	f := &File{File: file}
	if err := f.findGroups(); err != nil {
		return nil, err
	}
	root, err := f.Attributes("/")
	if err != nil {
		return nil, err
	}
	base, _ := root.Text("basePath")
	encoding, _ := root.Text("iterationEncoding")
	f.fileBased = encoding == "fileBased"
	if !root.Has("openPMD") || !f.hasLayout(base, encoding) {
		return nil, fault.New(run.ErrOtherLayout, "%s: not an openPMD file", file.Identify().Location)
	}
	if err := f.checkVersion(root); err != nil {
		return nil, err
	}
	f.pattern, _ = root.Text("iterationFormat")
	numbers, err := f.Children("/data")
	if err != nil {
		return nil, err
	}
	meshesPath, meshesErr := f.declaredPath(root, "meshesPath")
	particlesPath, particlesErr := f.declaredPath(root, "particlesPath")
	if root.Has("meshesPath") && meshesPath == "" {
		meshesPath = "." // Smilei has its meshes right in the iteration
	}
	for _, name := range numbers {
		number, err := strconv.ParseUint(name, 10, 64)
		if err != nil {
			continue
		}
		it := &iteration{file: f, number: number, path: "/data/" + name, groups: map[string]string{}}
		if it.err = cmp.Or(meshesErr, particlesErr); it.err == nil {
			it.err = it.listSources(meshesPath, particlesPath)
		}
		if it.err != nil && !fault.IsMalformed(it.err) {
			return nil, it.err
		}
		f.iterations = append(f.iterations, it)
	}
	if !alone && len(f.iterations) == 0 {
		return nil, f.Damaged("it holds no iteration")
	}
	slices.SortStableFunc(f.iterations, func(a, b *iteration) int { return cmp.Compare(a.number, b.number) })
	return f, nil
}

func (f *File) hasLayout(basePath, encoding string) bool {
	const standard = "/data/%T/"
	if encoding == variableBased {
		// In HDF5 this holds just one iteration. openPMD-api states either path, by how the encoding was chosen.
		return f.steps != nil && (basePath == standard || strings.TrimSuffix(basePath, "/") == "/data")
	}
	return basePath == standard && (f.fileBased || encoding == "groupBased")
}

// checkVersion refuses a major version in which the same names may mean something else.
func (f *File) checkVersion(root datafile.Attributes) error {
	if err := root.Failure("openPMD"); err != nil {
		return err
	}
	version, isText := root.Text("openPMD")
	if !isText {
		version = fmt.Sprint(root.Value("openPMD"))
	}
	if major, _, _ := strings.Cut(strings.TrimSpace(version), "."); major != "1" && major != "2" {
		return fault.New(run.ErrOtherLayout, "%s: it is of openPMD %q, and only versions 1 and 2 are read", f.Identify().Location, version)
	}
	return nil
}

// declaredPath is empty if the root has no such attribute.
func (f *File) declaredPath(root datafile.Attributes, name string) (string, error) {
	path, ok := root.Text(name)
	isEmpty := root.Has(name) && root.Failure(name) == nil && root.Value(name) == nil
	if !ok && root.MayHave(name) && !isEmpty {
		return "", f.Damaged("the attribute %s cannot be read as text", name)
	}
	return strings.Trim(path, "/"), nil
}

func (it *iteration) listSources(meshesPath, particlesPath string) error {
	if _, err := it.file.IsDataset(it.path); err != nil {
		return err
	}
	if meshesPath != "" {
		group := strings.TrimSuffix(it.path+"/"+meshesPath, "/.")
		records, err := it.file.Children(group)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(records, func(name string) bool { return group != it.path || name != particlesPath }) {
			it.groups[meshes] = group
		}
	}
	if particlesPath == "" {
		return nil
	}
	species, err := it.file.Children(it.path + "/" + particlesPath)
	for _, name := range species {
		it.groups["particles/"+name] = it.path + "/" + particlesPath + "/" + name
	}
	return err
}

// Has reports whether the file holds an iteration.
func (f *File) Has(number uint64) bool {
	return slices.ContainsFunc(f.iterations, func(it *iteration) bool { return it.number == number })
}

// InSeries reports whether the file is one of a file-based series.
func (f *File) InSeries() bool { return f.fileBased }

// Pattern is run.Numbered's.
func (f *File) Pattern() string { return f.pattern }

// Complete is run.Appended's. The writer of a group-based series may keep it open for days,
// and all but its last iteration are whole.
func (f *File) Complete() run.File {
	if f.fileBased {
		return nil
	}
	earlier := *f
	earlier.iterations = f.iterations[:max(0, len(f.iterations)-1)]
	return &earlier
}

// Weight estimates the memory that the file holds.
func (f *File) Weight() int64 {
	weight := int64(2048)
	if f.steps != nil {
		weight += f.steps.weight()
	}
	for _, it := range f.iterations {
		weight += int64(384 + 128*len(it.groups))
	}
	return weight
}
