package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

var fixtureFolders = []string{"adios", "bp", "demo", "detectors", "hdf5", "openpmd", "plain", "runs"}

// inputsFolder has the detectors' geometries, and gets a list with some trains of most fixtures.
const (
	inputsFolder = "detectors/inputs"
	someTrains   = "100\n300\n10001\n10003\n10004\n4294967301\n4294967303\n"
)

// target is a file to damage, and the SOURCE through which it is read. Both are relative.
type target struct{ file, source string }

// fixtures is the content of each file, unpacked, by its relative path.
type fixtures map[string][]byte

func loadFixtures(testdata string) (fixtures, error) {
	all := fixtures{inputsFolder + "/some.txt": []byte(someTrains)}
	for _, folder := range fixtureFolders {
		err := fs.WalkDir(os.DirFS(testdata), folder, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || strings.Contains(name, ".json") {
				return err
			}
			all[strings.TrimSuffix(name, ".gz")], err = readUnpacked(filepath.Join(testdata, name))
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", testdata, err)
		}
	}
	return all, nil
}

func readUnpacked(name string) ([]byte, error) {
	data, err := os.ReadFile(name)
	if err != nil || !strings.HasSuffix(name, ".gz") {
		return data, err
	}
	unpacker, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(unpacker)
}

func (f fixtures) targets() (all []target) {
	for name := range f {
		switch folder := path.Dir(name); {
		case strings.HasPrefix(folder, "adios/unfinished"): // it is meant to show only what is whole
		case strings.HasPrefix(folder, "adios/files/"):
			all = append(all, target{name, "adios/files/sim_%T.bp4"})
		case datasetOf(name) != "":
			all = append(all, target{name, folder})
		case path.Ext(name) != ".h5" && path.Ext(name) != ".hdf5":
		case folder == "openpmd/files":
			all = append(all, target{name, folder + "/sim_%T.h5"})
		case strings.Contains(name, "-S0"):
			all = append(all, target{name, folder})
		default:
			all = append(all, target{name, name})
		}
	}
	slices.SortFunc(all, func(a, b target) int { return strings.Compare(a.file, b.file) })
	return all
}

func (f fixtures) writeTo(folder string) error {
	for name, data := range f {
		if err := writeOld(filepath.Join(folder, name), data); err != nil {
			return err
		}
	}
	return nil
}

// writeOld dates a file back, or runfs would take it as still being written, and leave it out.
func writeOld(name string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	// Without this, ext4 would flush the new content to disk.
	_ = os.Remove(name)
	if err := os.WriteFile(name, data, 0o644); err != nil {
		return err
	}
	old := time.Unix(1_700_000_000, 0)
	return os.Chtimes(name, old, old)
}
