// Package store reads files and folders: local, embedded, over HTTP and in S3.
//
// Errors name the location. An absent one matches fs.ErrNotExist, a refused one
// fault.ErrDenied, and a file that is no longer the one that was opened fault.ErrChanged.
package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"runfs/cache"
)

const defaultCacheSize = 64 << 20

// Options are the settings of a Store.
type Options struct {
	Cache         *cache.Cache // holds blocks of remote files; nil for a small one of its own
	AllowPaths    []string     // folders in which files may name other files
	Confined      bool         // symlinks and named files must stay inside the SOURCEs and AllowPaths
	NoSignRequest bool         // ask S3 without credentials
	// Opened is told the path of each local file that is opened. It may be nil.
	Opened func(path string)
}

// Store hands out locations. It is safe for concurrent use.
type Store struct {
	opts     Options
	allowed  []string // AllowPaths, with symlinks resolved
	prefixes prefixes
	pool     *pool
	network  *network
	s3       func() (*s3Service, error)

	mu    sync.Mutex
	roots []string // the SOURCEs, with symlinks resolved

	filesOpened, statCalls atomic.Int64
}

// Stats are a store's counters.
type Stats struct {
	OpenDescriptors, FilesOpened, StatCalls, RemoteRequests, RemoteBytes int64
}

// New returns a store. It opens nothing, and reads no AWS settings until S3 is used.
func New(opts Options) (*Store, error) {
	if opts.Cache == nil {
		opts.Cache = cache.New(defaultCacheSize)
	}
	prefixes, err := readPrefixes()
	if err != nil {
		return nil, err
	}
	s := &Store{opts: opts, prefixes: prefixes, pool: newPool(descriptorBudget(), descriptorIdleTime), network: newNetwork()}
	s.s3 = sync.OnceValues(s.connectS3)
	for _, path := range opts.AllowPaths {
		abs, err := absolute(path)
		if err == nil {
			abs, err = filepath.EvalSymlinks(abs)
		}
		if err != nil {
			return nil, fmt.Errorf("--allow-path %q: %w", path, err)
		}
		s.allowed = append(s.allowed, abs)
	}
	return s, nil
}

// Locate parses a SOURCE argument and, for confinement, makes it a root. It need not exist:
// for a series pattern, the caller locates Split's folder.
func (s *Store) Locate(source string) (Location, error) {
	if isURL(source) {
		return s.locateRemote(source)
	}
	// Taken for a path, it would be shown with its password and query.
	if scheme, _, cut := strings.Cut(strings.ToLower(source), ":/"); cut && slices.Contains([]string{"http", "https", "s3"}, scheme) {
		return nil, fmt.Errorf("a URL starts with %s://, with two slashes", scheme)
	}
	path, err := absolute(source)
	if err != nil {
		return nil, err
	}
	if s.opts.Confined {
		s.addRoot(resolveExisting(path))
	}
	return local{store: s, path: path}, nil
}

func (s *Store) addRoot(root string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Contains(s.roots, root) {
		s.roots = append(s.roots, root)
	}
}

// Admit makes all that a local name leads to count as inside the SOURCEs.
func (s *Store) Admit(l Location) {
	if path, ok := l.LocalPath(); ok && s.opts.Confined {
		s.addRoot(resolveExisting(path))
	}
}

// Unconfined is l without the bounds of its store, for deciding whether to Admit it.
func Unconfined(l Location) Location {
	if free, ok := l.(local); ok {
		free.unconfined = true
		return free
	}
	return l
}

func (s *Store) noteOpened(l local) {
	if s.opts.Opened != nil {
		s.opts.Opened(l.path)
	}
}

// confine refuses a name that resolves outside the SOURCEs, if the store is confined.
func (s *Store) confine(name, resolved string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.opts.Confined && !inside(resolved, s.roots...) {
		return &outsideError{name, "the SOURCEs"}
	}
	return nil
}

// Split cuts a SOURCE into its folder and last name. A "%T" in a URL's name survives.
// A URL's query is dropped, but its password is not: show the folder only as a Location.
func Split(source string) (folder, name string) {
	if isURL(source) {
		return splitURL(source)
	}
	folder, name = filepath.Split(strings.TrimRight(source, "/"))
	switch trimmed := strings.TrimRight(folder, "/"); {
	case trimmed != "":
		return trimmed, name
	case filepath.IsAbs(source):
		return "/", name
	}
	return ".", name
}

// Stats returns the current counters.
func (s *Store) Stats() Stats {
	return Stats{
		OpenDescriptors: int64(s.pool.inUse()),
		FilesOpened:     s.filesOpened.Load(),
		StatCalls:       s.statCalls.Load(),
		RemoteRequests:  s.network.requests.Load(),
		RemoteBytes:     s.network.bytes.Load(),
	}
}

// Close closes the pooled descriptors and connections.
func (s *Store) Close() {
	s.pool.close()
	s.network.close()
}

func absolute(path string) (string, error) {
	if path == "" {
		return "", errors.New("the path is empty")
	}
	if filepath.IsAbs(path) {
		return clean(path), nil
	}
	dir, err := os.Getwd()
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return clean(dir + "/" + path), nil
}
