package format

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"runfs/internal/array"
)

type countedReads struct {
	array.Array
	reads *atomic.Int64
}

func (c countedReads) Read(ctx context.Context, first int64, dst []byte) error {
	c.reads.Add(1)
	return c.Array.Read(ctx, first, dst)
}

func TestAWideTableReadsEachColumnOnce(t *testing.T) {
	const width, lines = 15_000, 100
	var reads atomic.Int64
	columns := make([]Column, width)
	for i := range columns {
		values := array.Compute(array.Uint64, lines, func(line int64) (uint64, error) { return uint64(line) + uint64(i%7), nil })
		columns[i] = FullColumn("k", countedReads{values, &reads})
	}
	table, err := Columns(t.Context(), lines, columns)
	if err != nil {
		t.Fatal(err)
	}
	text := make([]byte, table.Size())
	if err := table.Fill(t.Context(), text, 0); err != nil || reads.Load() != width {
		t.Fatalf("%d reads of %d columns: %v", reads.Load(), width, err)
	}
	for line, got := range strings.Split(string(text), "\n")[1 : 1+lines] {
		if !strings.HasPrefix(got, fmt.Sprintf("%d,%d,", line, line+1)) || !strings.HasSuffix(got, fmt.Sprintf(",%d", line+(width-1)%7)) {
			t.Fatalf("line %d is wrong", line)
		}
	}
}
