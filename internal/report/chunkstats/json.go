package chunkstats

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"runfs/internal/format"
)

// JSON returns an array with an object on each line.
func JSON(stats []Stats) []byte { return jsonArray(stats, ",\n ") }

// JSONLine returns the same array on one line, as h5stat-extra prints it.
func JSONLine(stats []Stats) []byte { return jsonArray(stats, ", ") }

// jsonArray spaces and escapes as Python does, since scripts also grep and diff this text.
func jsonArray(stats []Stats, separator string) []byte {
	out := []byte{'['}
	for i, s := range stats {
		if i > 0 {
			out = append(out, separator...)
		}
		out = s.appendJSON(out)
	}
	return append(out, "]\n"...)
}

func (s Stats) appendJSON(out []byte) []byte {
	out = fmt.Appendf(out, `{"dataset": %s`, quoteASCII(s.Dataset))
	if s.Step != nil {
		out = fmt.Appendf(out, `, "step": %d`, *s.Step)
	}
	if s.Chunked {
		out = fmt.Appendf(out, `, "chunks_stored": %d, "chunk_size": %d`, s.ChunksStored, s.ChunkSize)
	}
	out = fmt.Appendf(out, `, "stored_size": %d`, s.StoredSize)
	if s.Chunked {
		out = fmt.Appendf(out, `, "min_stored_chunk_size": %d, "max_stored_chunk_size": %d, "chunk_shape_ratio": %g`,
			s.MinStored, s.MaxStored, s.ChunkShapeRatio)
	}
	if s.hasPagedFields() {
		out = fmt.Appendf(out, `, "file_pages": %s`, s.pagesJSON())
		if s.Chunked {
			out = fmt.Appendf(out, `, "page_spread_anomaly": %d`, s.pageSpread())
		} else {
			out = fmt.Appendf(out, `, "out_of_page": %t`, s.outOfPage())
		}
	}
	if s.File != "" {
		out = fmt.Appendf(out, `, "file": %s`, quoteASCII(s.File))
	}
	return append(out, '}')
}

// pagesJSON has the pages in numeric order, which encoding/json would not keep.
func (s Stats) pagesJSON() string {
	var pages []string
	for _, page := range slices.Sorted(maps.Keys(s.Pages)) {
		pages = append(pages, fmt.Sprintf(`"%d": %d`, page, s.Pages[page]))
	}
	return "{" + strings.Join(pages, ", ") + "}"
}

// quoteASCII writes a byte that is not UTF-8 as U+FFFD.
func quoteASCII(text string) []byte {
	quoted, _ := format.CompactJSON(text) // a string always encodes
	return format.ASCII(quoted)
}
