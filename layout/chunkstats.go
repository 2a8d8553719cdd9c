package layout

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"runfs/internal/adios"
	"runfs/internal/datafile"
	"runfs/internal/h5"
	"runfs/internal/parallel"
	"runfs/internal/report/chunkstats"
)

// ChunkReport is a form of chunk statistics.
type ChunkReport int

// The forms, and the flags of h5stat-extra that they stand for.
const (
	ChunkHistograms ChunkReport = iota // none
	ChunkLines                         // --show
	ChunkJSON                          // --show --json
	ChunksByPage                       // --page-list page
	ChunksByDataset                    // --page-list dataset
)

type chunkFile struct {
	name string
	size int64
	open func() (datafile.Watched, error)

	stats    []chunkstats.Stats
	pageSize int64
	failed   bool
}

// ChunkStats reports on the storage of every HDF5 file and ADIOS2 dataset in a tree of one source. Unless that is
// a file, each dataset is labelled with its own. done is called as each file ends, never twice
// at once. A file of a folder that cannot be read goes to done with its error; the report on
// the others is then returned, together with an error.
func (t *Tree) ChunkStats(
	ctx context.Context, source string, report ChunkReport, progress Progress, done func(name string, err error),
) ([]byte, error) {
	var files []*chunkFile
	err := t.eachFile(ctx, func(name string, size int64, open func() (datafile.Watched, error)) error {
		files = append(files, &chunkFile{name: name, size: size, open: open})
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, errors.New("found no HDF5 file or ADIOS2 dataset in the folder")
	}
	if location, err := t.store.Locate(source); err == nil && len(files) == 1 && location.Base() == files[0].name {
		if err := files[0].read(ctx, report); err != nil {
			return nil, err
		}
		done(files[0].name, nil)
		return formatChunks(report, files, false)
	}
	if err := readChunkFiles(ctx, report, files, progress, done); err != nil {
		return nil, err
	}
	total := len(files)
	files = slices.DeleteFunc(files, func(f *chunkFile) bool { return f.failed })
	text, err := formatChunks(report, files, true)
	if err == nil && len(files) < total {
		err = fmt.Errorf("%d of %d files were left out", total-len(files), total)
	}
	return text, err
}

func readChunkFiles(ctx context.Context, report ChunkReport, files []*chunkFile, progress Progress, done func(string, error)) error {
	var doneBytes, totalBytes int64
	for _, file := range files {
		totalBytes += file.size
	}
	var mu sync.Mutex
	return parallel.Each(ctx, len(files), func(i int) error {
		err := files[i].read(ctx, report)
		mu.Lock()
		defer mu.Unlock()
		files[i].failed = err != nil
		done(files[i].name, err)
		doneBytes += files[i].size
		progress(doneBytes, totalBytes)
		return nil
	})
}

func (f *chunkFile) read(ctx context.Context, report ChunkReport) (err error) {
	defer parallel.Recover(&err)
	file, err := f.open()
	if err != nil {
		return err
	}
	opened, isHDF5 := file.(*h5.File)
	if isHDF5 {
		f.pageSize = opened.PageSize()
	}
	if f.pageSize == 0 && pageLists[report] != nil {
		return fmt.Errorf("%s is not a paged file, so it has no pages to list", f.name)
	}
	if !isHDF5 {
		f.stats, err = chunkstats.OfSteps(ctx, file.(*adios.File))
		return err
	}
	root, err := opened.HDF()
	if err == nil {
		f.stats, err = chunkstats.OfFile(ctx, root)
	}
	return err
}

var pageLists = map[ChunkReport]func([]chunkstats.Stats) map[string]any{
	ChunksByPage:    chunkstats.DatasetsByPage,
	ChunksByDataset: chunkstats.PagesByDataset,
}

func formatChunks(report ChunkReport, files []*chunkFile, named bool) ([]byte, error) {
	if list := pageLists[report]; list != nil {
		byFile := map[string]map[string]any{}
		for _, file := range files {
			byFile[file.name] = list(file.stats)
		}
		var value any = byFile
		if !named {
			value = byFile[files[0].name]
		}
		text, err := json.MarshalIndent(value, "", " ")
		return append(text, '\n'), err
	}
	var all []chunkstats.Stats
	var pageSizes []int64
	for _, file := range files {
		pageSizes = append(pageSizes, file.pageSize)
		for _, stats := range file.stats {
			if named {
				stats.File = file.name
			}
			all = append(all, stats)
		}
	}
	switch report {
	case ChunkLines:
		return chunkstats.Lines(all), nil
	case ChunkJSON:
		return chunkstats.JSONLine(all), nil
	default:
		return chunkstats.Summary(all, pageSizes...), nil
	}
}
