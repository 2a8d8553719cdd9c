// Package chunkstats reports how datasets are stored, from metadata alone. Its numbers and
// field names are those of The HDF Group's h5stat-extra.py.
//
// A dataset with several names counts once, under the first that a depth-first walk in byte
// order finds. In a paged file, a contiguous dataset counts as one chunk, and what exceeds a
// page is in none.
//
// # Differences from h5stat-extra.py
//
//   - --json prints JSON without --show too, and flags cannot be cut short.
//   - Histograms are plain rows, and bin chunk_size. Some versions of the script bin the
//     smallest and the largest stored chunk.
//   - file_pages goes by page, and "out" in a page list by path, not in the order found.
//   - A dataset with no stored chunk has zeros, and a chunk across two pages is in that of its
//     first byte. The script crashes on both.
//   - A chunk larger than a page counts in chunks_stored.
//   - chunk_size takes elements of variable length at their size in the file, as a rule 16
//     bytes, not their size in memory.
//   - A virtual dataset is left out, not shown as contiguous and of 0 bytes.
//   - An unallocated contiguous dataset is in no page.
//   - --show gives file_pages=0 out_of_page=True for a contiguous dataset larger than a page.
package chunkstats
