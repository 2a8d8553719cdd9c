package tree

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strconv"
	"strings"

	"runfs/bp"
	"runfs/internal/adios"
	"runfs/internal/datafile"
	"runfs/internal/format"
	"runfs/internal/h5"
	"runfs/internal/names"
	"runfs/internal/parallel"
	"runfs/internal/report/chunkstats"
	"runfs/internal/work"
)

type fileStatsKey work.ID

func fileStatsItems(file *h5.File) items {
	report := func(name string, write func([]chunkstats.Stats) []byte) item {
		return fileItem(name, func(ctx context.Context) (format.Content, error) {
			all, err := work.Do(ctx, fileStatsKey(file.ID()), work.Job[[]chunkstats.Stats]{
				Name: "the chunk statistics of " + file.Name(),
				Run: func(ctx context.Context) ([]chunkstats.Stats, int64, error) {
					opened, err := file.HDF()
					if err != nil {
						return nil, 0, err
					}
					all, err := chunkstats.OfFile(ctx, opened)
					return all, int64(512 * len(all)), err
				},
			})
			return format.Bytes(write(all)), err
		})
	}
	return items{
		report("@chunkstats.json", chunkstats.JSON),
		report("@chunkstats.txt", func(all []chunkstats.Stats) []byte { return chunkstats.Text(all, file.PageSize()) }),
	}
}

// chunks describes how the values are stored. ls -l lists it, so datasets are opened only for its files.
func (f valueFolder) chunks() *Node {
	all := items{
		fileItem("stats.json", func(ctx context.Context) (format.Content, error) {
			all, _, err := f.chunkStats(ctx)
			return format.Bytes(chunkstats.JSON(all)), err
		}),
		fileItem("stats.txt", func(ctx context.Context) (format.Content, error) {
			all, pageSizes, err := f.chunkStats(ctx)
			return format.Bytes(chunkstats.Text(all, pageSizes...)), err
		}),
		fileItem("index.csv", f.chunkIndex),
	}
	// A stack of one single image has an axis that its chunks lack.
	if d := f.Dataset; d != nil && len(d.Stored.Datasets) == 1 && (!d.Stacked || len(d.Entries.Values.Shape()) == len(d.Stored.Datasets[0].Shape)) {
		all = append(all, item{"stored", names.Folder, true, f.storedChunks})
	}
	return all.folder()
}

func (f valueFolder) chunkStats(ctx context.Context) (all []chunkstats.Stats, pageSizes []int64, err error) {
	stored, err := f.Stored()
	if err != nil {
		return nil, nil, err
	}
	datasets := inStepOrder(stored.Datasets)
	each, counts := make([]chunkstats.Stats, len(datasets)), make([]bool, len(datasets))
	pageSizes = make([]int64, len(datasets))
	err = parallel.Each(ctx, len(each), func(i int) (err error) {
		switch d := datasets[i].(type) {
		case *h5.Dataset:
			each[i], counts[i], err = chunkstats.OfDataset(d.HDF)
			each[i].File, pageSizes[i] = d.File.Name(), d.File.PageSize()
		case adios.Variable:
			var blocks *bp.Array
			if blocks, err = d.Blocks(ctx); err == nil {
				each[i], counts[i] = chunkstats.OfBlocks(blocks), d.HasBlocks()
				each[i].File = d.File.Name()
			}
		}
		return cmp.Or(err, ctx.Err())
	})
	for i := range each {
		if counts[i] {
			all = append(all, each[i])
		}
	}
	return all, pageSizes, err
}

func (f valueFolder) chunkIndex(ctx context.Context) (format.Content, error) {
	stored, err := f.Stored()
	if err != nil {
		return nil, err
	}
	parts := make([]chunkstats.Part, len(stored.Datasets))
	for i, d := range inStepOrder(stored.Datasets) {
		switch d := d.(type) {
		case *h5.Dataset:
			parts[i] = chunkstats.Part{File: d.File.Name(), Dataset: d.HDF}
		case adios.Variable:
			parts[i] = chunkstats.Part{File: d.File.Name(), Blocks: func() (*bp.Array, error) { return d.Blocks(ctx) }}
		}
	}
	return chunkstats.Index(stored.Rank, parts)
}

// inStepOrder sorts the variables of one ADIOS2 dataset, whose iterations need not ascend.
func inStepOrder(datasets []datafile.Dataset) []datafile.Dataset {
	for _, d := range datasets {
		if v, ok := d.(adios.Variable); !ok || v.File != datasets[0].(adios.Variable).File {
			return datasets
		}
	}
	byStep := func(a, b datafile.Dataset) int { return cmp.Compare(a.(adios.Variable).Step, b.(adios.Variable).Step) }
	return slices.SortedFunc(slices.Values(datasets), byStep)
}

func chunkName(offset []int64) string {
	var name []byte
	for _, position := range offset {
		name = append(strconv.AppendInt(name, position, 10), '_')
	}
	return strings.TrimSuffix(string(name), "_")
}

func parseChunkName(stem string) (offset []int64, ok bool) {
	for field := range strings.SplitSeq(stem, "_") {
		position, ok := names.Number(field)
		if !ok || position >= 1<<63 {
			return nil, false
		}
		offset = append(offset, int64(position))
	}
	return offset, true
}

// storedChunks has a file for each allocated chunk. Like the other reports, it ignores @roi and @trim.
func (f valueFolder) storedChunks(context.Context) (*Node, error) {
	d := f.Dataset.Stored.Datasets[0]
	chunks, err := chunkstats.Stored(d.HDF)
	if err != nil {
		return nil, err
	}
	return &Node{
		Weight: chunks.Weight(),
		ListIn: func(ctx context.Context, form *format.Format) (names.Chosen, error) {
			l, ending := smallListing{form: form}, ""
			if chunks.Len() > 0 { // all are of one type
				e, err := f.Chunk(ctx, chunkName(chunks.Offset(0)), d.ChunkRegion(chunks.Offset(0)))
				ending = l.ending(ctx, e, err)
			}
			listing := names.Generate(chunks.Len(), names.File, func(i int64) string { return chunkName(chunks.Offset(i)) + ending })
			return names.Chosen{Listing: listing, Note: l.note}, nil
		},
		List: Listed(names.Generate(chunks.Len(), names.File, func(i int64) string {
			return chunkName(chunks.Offset(i)) + smallEndings(f.Dataset.Entries)[0]
		})),
		Lookup: func(ctx context.Context, name string) (*Node, error) {
			stem := strings.TrimSuffix(name, path.Ext(name))
			offset, ok := parseChunkName(stem)
			if !ok || len(offset) != len(d.HDF.Shape()) || !chunks.Has(offset) {
				return nil, Absent(name)
			}
			e, err := f.Chunk(ctx, stem, d.ChunkRegion(offset))
			if err != nil {
				return nil, err
			}
			return smallFile(ctx, name, e, nil)
		},
	}, nil
}
