package fs

import (
	"strings"

	"github.com/hanwen/go-fuse/v2/fuse"
)

// maxNameLength is the longest name that every kernel's FUSE carries.
const maxNameLength = 1024

func joinPath(folder, name string) string {
	if folder == "" {
		return name
	}
	return folder + "/" + name
}

func splitPath(path string) (folder, name string) {
	i := strings.LastIndexByte(path, '/')
	return path[:max(i, 0)], path[i+1:]
}

// pathHash is FNV-1a of "/" and a path, which a listing can extend name by name.
type pathHash uint64

const (
	fnvOffset pathHash = 14695981039346656037
	fnvPrime  pathHash = 1099511628211
)

func hashPath(path string) pathHash {
	if path == "" {
		return fnvOffset
	}
	return fnvOffset.child(path)
}

func (h pathHash) child(name string) pathHash {
	h = (h ^ '/') * fnvPrime
	for i := range len(name) {
		h = (h ^ pathHash(name[i])) * fnvPrime
	}
	return h
}

// inode is the same on every mount. It is never 0, and fits the signed integers of Java and SQL.
func (h pathHash) inode() uint64 {
	if h == fnvOffset {
		return fuse.FUSE_ROOT_ID
	}
	return max(uint64(h>>1), fuse.FUSE_ROOT_ID+1)
}
