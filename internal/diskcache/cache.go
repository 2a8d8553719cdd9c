// Package diskcache keeps what has been read of files, between processes. It has one cache file
// for each folder of data. Whatever goes wrong with it only means that something is not found.
package diskcache

import (
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"runfs/cache"
)

// saveDelay gathers the records of a whole run into one write.
const saveDelay = time.Second

// Key names a record: some kind of fact about a file in a folder.
type Key struct{ Folder, File, Kind string }

// Settled is how long after its last change a file's version can be trusted by another
// process. Some file systems keep times in whole seconds.
const Settled = 2 * time.Second

// Cache is safe for concurrent use. Nil keeps nothing.
type Cache struct {
	directory directory
	memory    *cache.Cache

	hits, misses atomic.Int64

	saving   sync.Mutex
	mu       sync.Mutex
	unsaved  map[string]records // by folder
	waiting  int                // bytes in unsaved
	nextSave *time.Timer
}

// New returns a cache in a directory, which is made when there is something to save.
// It holds the cache files that it has read in memory.
func New(path string, memory *cache.Cache) *Cache {
	if path == "" {
		return nil
	}
	return &Cache{directory: directory{path, buildID()}, memory: memory}
}

type folderKey string

// Get fills r with what was put under a key for that version of the file, if that is there.
func (c *Cache) Get(key Key, version uint64, r Record) bool {
	if c == nil {
		return false
	}
	kept, _ := cache.Load(c.memory, cache.Bulk, folderKey(key.Folder), func() (records, int64, error) {
		kept := c.directory.load(key.Folder)
		return kept, kept.weight(), nil
	})
	if found, ok := kept[recordName{key.File, key.Kind}]; ok && found.version == version && Decode(found.data, r) {
		c.hits.Add(1)
		return true
	}
	c.misses.Add(1)
	return false
}

// Put saves a record soon, in place of that for any other version.
func (c *Cache) Put(key Key, version uint64, r Record) {
	if c == nil {
		return
	}
	data := Encode(r)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.waiting+len(data) > maxFileBytes {
		return
	}
	if c.unsaved == nil {
		c.unsaved, c.nextSave = map[string]records{}, time.AfterFunc(saveDelay, c.save)
	}
	if c.unsaved[key.Folder] == nil {
		c.unsaved[key.Folder] = records{}
	}
	c.unsaved[key.Folder][recordName{key.File, key.Kind}] = record{version, data}
	c.waiting += len(data)
}

// save adds to what is on disk now. Of two processes that do so at once, one loses its additions.
func (c *Cache) save() {
	c.saving.Lock()
	defer c.saving.Unlock()
	c.mu.Lock()
	unsaved := c.unsaved
	c.unsaved, c.waiting = nil, 0
	if unsaved != nil {
		c.nextSave.Stop()
	}
	c.mu.Unlock()
	for folder, added := range unsaved {
		all := c.directory.load(folder)
		maps.Copy(all, added)
		if all.weight() > maxFileBytes {
			all = added // the rest may be of files that are long gone
		}
		c.directory.store(folder, all)
		cache.Put(c.memory, cache.Bulk, folderKey(folder), all, all.weight())
	}
	if unsaved != nil {
		c.directory.prune()
	}
}

// Close saves what is still unsaved.
func (c *Cache) Close() {
	if c != nil {
		c.save()
	}
}

// Counts says how many records were found, and how many not.
func (c *Cache) Counts() (hits, misses int64) {
	if c == nil {
		return 0, 0
	}
	return c.hits.Load(), c.misses.Load()
}
