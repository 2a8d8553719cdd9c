package fs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"runfs/internal/array"
	"runfs/internal/budget"
	"runfs/internal/usage"
	"runfs/layout"
)

const (
	bigSize      = 9<<20 + 123
	trainSize    = pageSize + 32
	damageAt     = 5<<20 + 3*pageSize
	damageLength = 2 * pageSize
	manyNames    = 1_000_000_000
	secretGroup  = 4242
	sparseSize   = 4 << 40
	sparseLength = 100 // of each run of data
)

var sparseRuns = []int64{1 << 30, 3<<40 + 5}

// pattern is a file's bytes, which depend on both its version and the offset.
func pattern(version uint64, off, length int64) []byte {
	data := make([]byte, length)
	fillPattern(data, version, off)
	return data
}

func fillPattern(p []byte, version uint64, off int64) {
	for i := range p {
		p[i] = byte((uint64(off)+uint64(i)+version<<40)*0x9E3779B97F4A7C15>>56) | 1
	}
}

type fakeTree struct {
	fakeConfig
	counters func() map[string]int64
	resolved atomic.Int64
}

func (t *fakeTree) control(name string) int64 {
	text, _ := os.ReadFile(filepath.Join(t.Controls, name))
	value, _ := strconv.ParseInt(string(text), 10, 64)
	return value
}

func (t *fakeTree) stall() {
	for t.control("resume") == 0 {
		time.Sleep(20 * time.Millisecond)
	}
}

func (t *fakeTree) AddStatus(_ string, counters func() map[string]int64) { t.counters = counters }

// ReportFor leaves out the stack of a recovered panic, which would pass for a crash.
func (*fakeTree) ReportFor(_ uint32, path string, err error) {
	cause, _, _ := strings.Cut(err.Error(), "\n")
	fmt.Fprintf(os.Stderr, "%s: %s\n", path, cause)
}

func (*fakeTree) Account(uint32) *usage.Account { return new(usage.Account) }

func (t *fakeTree) Permit(_ context.Context, path string, user layout.User, _ layout.Shown) error {
	if t.control("revoked") != 0 || strings.HasPrefix(path, "secret") && !slices.Contains(user.Groups, secretGroup) {
		return layout.ErrDenied
	}
	return nil
}

func (t *fakeTree) resolve(_ context.Context, path string) (item, error) {
	folder, name := splitPath(path)
	if path != ".runfs" && folder != ".runfs" {
		t.resolved.Add(1)
	}
	switch folder {
	case "many", "growing":
		return &fakeItem{kind: layout.File, size: 10}, nil
	case "errors":
		return nil, fmt.Errorf("made up: %w", errnos[must(strconv.Atoi(name))].kind)
	case "linking": // a read leads it to a private file
		it := &fakeItem{kind: layout.File, size: 10}
		it.before = func(_, _ int64) error { it.private.Store(true); return nil }
		return it, nil
	case "stalled":
		return &fakeItem{kind: layout.File, size: bigSize, before: func(_, _ int64) error { t.stall(); return nil }}, nil
	}
	if it := t.folder(path); it != nil {
		return it, nil
	}
	return t.file(path)
}

func (t *fakeTree) folder(path string) *fakeItem {
	switch version := t.control("version"); path {
	case "":
		return &fakeItem{listing: names{"big", "secret"}}
	case "linking", ".runfs", "errors", "stalled":
		return &fakeItem{listing: names{}}
	case "secret":
		return &fakeItem{listing: names{"file"}, xattrs: []layout.Xattr{{Name: "user.units", Value: "J"}}}
	case "many":
		return &fakeItem{listing: numbers(manyNames)}
	case "growing":
		return &fakeItem{version: uint64(version), listing: numbers(2000 + version)}
	case "odd-names":
		return &fakeItem{listing: names{"a", "b/c", "", "..", "d\x00", strings.Repeat("e", maxNameLength+1), "f"}}
	case "unlistable":
		return &fakeItem{}
	case "turncoat":
		if version == 0 {
			return &fakeItem{listing: names{}}
		}
	}
	return nil
}

func (t *fakeTree) file(path string) (item, error) {
	file := &fakeItem{kind: layout.File, size: bigSize}
	switch path {
	case "big":
	case "secret/file", "turncoat":
		file.size = 100
	case "link", "secret/link":
		file.kind, file.target = layout.Symlink, "big"
	case "changing":
		version := t.control("version")
		if version < 0 {
			return nil, layout.ErrNotFound
		}
		file.version, file.size = uint64(version), 100_000+version/2*5000
		file.xattrs = []layout.Xattr{{Name: "user.generation", Value: fmt.Sprint(version)}}
	case "restless":
		file.version, file.size = uint64(t.resolved.Load()), 10
	case "damaged", "short", "panics", "lost":
		file.before = func(off, end int64) error { return damage(path, off, end) }
	case "verbatim", "other-verbatim", "small-verbatim", "decoded", "large-decoded", "large-decoded.npy", "large-text":
		file.array, file.verbatim = path != "large-text", strings.HasSuffix(path, "verbatim")
		if strings.HasPrefix(path, "small") {
			file.size = directVerbatimBytes - 1
		} else if strings.HasPrefix(path, "large") {
			file.size = directDecodedBytes
		}
	case "train", "damaged-train":
		file.size, file.array, file.verbatim = trainSize, true, true
		file.before = func(_, _ int64) error {
			if path == "damaged-train" || t.control("unreadable") != 0 {
				return errors.New("made up")
			}
			return nil
		}
	case "sparse":
		file.size, file.sparse = sparseSize, true
	case "attributes":
		file.xattrs = awkwardXattrs()
	case "stalled-lookup":
		t.stall()
	case "panics-at-lookup":
		panic("made up")
	case "leads-to-own-mount":
		_, err := os.Stat(filepath.Join(t.Root, "big"))
		return nil, fmt.Errorf("own mount: %v", errors.Unwrap(err))
	case ".runfs/status.json":
		counters := t.counters()
		counters["resolved"] = t.resolved.Load()
		file.text = must(json.Marshal(map[string]any{"fuse": counters}))
		file.size = int64(len(file.text))
	default:
		return nil, layout.ErrNotFound
	}
	return file, nil
}

func damage(how string, off, end int64) error {
	switch {
	case end <= damageAt || off >= damageAt+damageLength:
		return nil
	case how == "short":
		return io.EOF
	case how == "lost":
		return layout.ErrNotFound
	case how == "panics":
		panic("made up")
	}
	return errors.New("bad checksum")
}

func awkwardXattrs() []layout.Xattr {
	xattrs := []layout.Xattr{
		{Name: "user.units", Value: "μJ"},
		{Name: "user.empty"},
		{Name: "user.largest", Value: strings.Repeat("v", 64<<10)},
		{Name: "user.too-large", Value: strings.Repeat("v", 64<<10+1)},
		{Name: "user." + strings.Repeat("n", 251), Value: "name too long"},
		{Name: "user.nul\x00", Value: "name with NUL"},
	}
	for i := range 1000 {
		xattrs = append(xattrs, layout.Xattr{Name: fmt.Sprintf("user.%0100d", i), Value: "filler"})
	}
	return xattrs
}

type fakeItem struct {
	kind            layout.Kind
	size            int64
	version         uint64
	target          string
	text            []byte // of a volatile file
	sparse          bool
	array, verbatim bool
	xattrs          []layout.Xattr
	listing         layout.Listing
	before          func(off, end int64) error
	private         atomic.Bool
}

func (f *fakeItem) Kind() layout.Kind                                     { return f.kind }
func (f *fakeItem) Size() int64                                           { return f.size }
func (f *fakeItem) ModTime() time.Time                                    { return time.Unix(1_700_000_000, 5) }
func (f *fakeItem) Target() string                                        { return f.target }
func (f *fakeItem) Version() uint64                                       { return f.version }
func (f *fakeItem) Volatile() bool                                        { return f.text != nil }
func (f *fakeItem) XattrsContext(context.Context) ([]layout.Xattr, error) { return f.xattrs, nil }

func (f *fakeItem) Span(off int64) (start, end int64) { return off, off }

func (f *fakeItem) Extents(context.Context, int64, int64) (_ []array.Extent, found, isArray bool) {
	return nil, f.verbatim, f.array
}

func (f *fakeItem) Permit(context.Context, layout.User) error {
	if f.private.Load() {
		return layout.ErrDenied
	}
	return nil
}

func (f *fakeItem) List(context.Context) (layout.Listing, error) {
	if f.listing == nil {
		return nil, errors.New("made up")
	}
	return f.listing, nil
}

func (f *fakeItem) Allocated() int64 {
	if f.sparse {
		return 0 // an estimate, and too low
	}
	return f.size
}

func (f *fakeItem) Next(_ context.Context, off int64, hole bool) (int64, error) {
	runs, length := []int64{0}, f.size
	if f.sparse {
		runs, length = sparseRuns, sparseLength
	}
	for _, start := range runs {
		if hole && start <= off && off < start+length {
			return start + length, nil
		} else if !hole && off < start+length {
			return max(off, start), nil
		}
	}
	if hole {
		return off, nil
	}
	return f.size, nil
}

func (f *fakeItem) ReadAtContext(_ context.Context, p []byte, off int64) (int, error) {
	end := off + int64(len(p))
	if f.before != nil {
		if err := f.before(off, end); err != nil {
			return len(p) / 2, err
		}
	}
	switch {
	case f.text != nil:
		copy(p, f.text[off:])
	case f.sparse:
		clear(p)
		for _, start := range sparseRuns {
			if from, to := max(start, off), min(start+sparseLength, end); from < to {
				fillPattern(p[from-off:to-off], 0, from)
			}
		}
	default:
		fillPattern(p, f.version, off)
	}
	return len(p), nil
}

type names []string

func (n names) Len() int64              { return int64(len(n)) }
func (n names) At(i int64) layout.Entry { return layout.Entry{Name: n[i], Kind: layout.File} }

type numbers int64

func (n numbers) Len() int64 { return int64(n) }
func (numbers) At(i int64) layout.Entry {
	return layout.Entry{Name: strconv.FormatInt(i, 10), Kind: layout.File}
}

func (*fakeTree) Budget() budget.Budget { return budget.For(budget.DefaultCacheSize) }
