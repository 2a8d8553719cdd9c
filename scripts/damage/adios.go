package main

import (
	"bytes"
	"context"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"runfs/bp"
)

// datasetOf is the ADIOS2 dataset that a file is a part of, or "".
func datasetOf(file string) string {
	if folder := path.Dir(file); strings.HasPrefix(path.Ext(folder), ".bp") {
		return folder
	}
	return ""
}

// markPart says what the bytes of a dataset's file are. ADIOS2 has no checksums but those of bzip2.
func markPart(name string, size int64, mark func(off, size int64, g guard)) {
	if !strings.HasPrefix(filepath.Base(name), "data.") {
		return
	}
	mark(0, size, bareData)
	ctx := context.Background()
	d, err := bp.Open(ctx, func(_ context.Context, part string) (io.ReaderAt, int64, error) {
		data, err := os.ReadFile(filepath.Join(filepath.Dir(name), part))
		return bytes.NewReader(data), int64(len(data)), err
	}, bp.Options{})
	if err != nil {
		return
	}
	// The fixtures name their variables after the operators.
	a, err := d.Array(ctx, 0, "bzip2")
	for i := 0; err == nil && i < a.Blocks(); i++ {
		if block := a.Block(i); bp.Subfile(block.Subfile) == filepath.Base(name) {
			mark(block.Offset, block.Size, checkedData)
		}
	}
}
