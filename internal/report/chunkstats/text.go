package chunkstats

import (
	"bytes"
	"fmt"
	"slices"
)

// Text is the Summary, an empty line, and the Lines.
func Text(stats []Stats, pageSizes ...int64) []byte {
	if len(stats) == 0 {
		return Summary(stats, pageSizes...)
	}
	return slices.Concat(Summary(stats, pageSizes...), []byte("\n"), Lines(stats))
}

// Summary has the counts and the histograms. A dataset carries its file's page size, so
// pageSizes is needed only for files that may have none in stats.
func Summary(stats []Stats, pageSizes ...int64) []byte {
	pageSizes = slices.Clone(pageSizes)
	chunked := 0
	for _, s := range stats {
		pageSizes = append(pageSizes, s.PageSize)
		if s.Chunked {
			chunked++
		}
	}
	var out bytes.Buffer
	fmt.Fprintf(&out, "contiguous datasets: %d\nchunked datasets: %d\n", len(stats)-chunked, chunked)
	if distinct := slices.Compact(pageSizes); len(distinct) == 1 && distinct[0] > 0 {
		fmt.Fprintf(&out, "page size: %d\n", distinct[0])
	}
	for _, h := range histograms {
		h.write(&out, stats)
	}
	return out.Bytes()
}

// Lines has a line of name=value pairs for each dataset.
func Lines(stats []Stats) []byte {
	var out bytes.Buffer
	for _, s := range stats {
		fmt.Fprintf(&out, "dataset=%s stored_size=%d", s.Dataset, s.StoredSize)
		if s.Step != nil {
			fmt.Fprintf(&out, " step=%d", *s.Step)
		}
		if s.Chunked {
			fmt.Fprintf(&out, " chunks_stored=%d chunk_size=%d min_stored_chunk_size=%d max_stored_chunk_size=%d chunk_shape_ratio=%.6g",
				s.ChunksStored, s.ChunkSize, s.MinStored, s.MaxStored, s.ChunkShapeRatio)
		}
		switch {
		case !s.hasPagedFields():
		case s.Chunked:
			fmt.Fprintf(&out, " file_pages=%d page_spread_anomaly=%d", len(s.Pages), s.pageSpread())
		case s.outOfPage():
			out.WriteString(" file_pages=0 out_of_page=True")
		default:
			out.WriteString(" file_pages=1 out_of_page=False")
		}
		if s.File != "" {
			fmt.Fprintf(&out, " file=%s", s.File)
		}
		out.WriteByte('\n')
	}
	return out.Bytes()
}
