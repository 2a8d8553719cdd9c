package export

import (
	"fmt"
	"io/fs"
	"math"
	"os"
	"sync"
	"syscall"

	"runfs/internal/store/access"
)

const (
	groupBits, otherBits fs.FileMode = 0o070, 0o007
	writeBits            fs.FileMode = 0o022

	// stranger is a user who owns nothing, and whom no ACL names.
	stranger = math.MaxUint32 - 1
)

// Opened is the local files that a tree has opened. An export is no more open to others than any of them.
type Opened struct{ paths sync.Map }

// Add is for layout.Options.Opened.
func (o *Opened) Add(path string) { o.paths.Store(path, nil) }

// withheld is the permission bits that would let users read or write an export, in that folder and
// of that group, who cannot do so with its sources. A folder above both guards both alike.
func (o *Opened) withheld(folder string, group uint32) (bits fs.FileMode) {
	users := map[fs.FileMode]access.User{
		groupBits: {UID: stranger, Groups: []uint32{group}},
		otherBits: {UID: stranger},
	}
	for key := range o.paths.Range {
		path := key.(string)
		info, err := os.Stat(path)
		if err != nil {
			return groupBits | otherBits
		}
		bits |= writeBits &^ info.Mode()
		if groupOf(info) != group {
			bits |= writeBits & groupBits
		}
		for class, user := range users {
			if bits&class != class && access.CanReadFrom(user, folder, path) != nil {
				bits |= class
			}
		}
	}
	return bits
}

func groupOf(info fs.FileInfo) uint32 { return info.Sys().(*syscall.Stat_t).Gid }

// restrict takes the withheld bits from all that is staged. Only now are all the sources known,
// and until now the stage has kept others out.
func (w *writer) restrict() error {
	top, err := w.stage.root.Stat(stagedTop)
	if err != nil {
		return err
	}
	withheld := w.opts.Opened.withheld(w.dest.folder, groupOf(top))
	if top.Mode()&withheld == 0 {
		return nil
	}
	return fs.WalkDir(w.stage.root.FS(), stagedTop, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() == fs.ModeSymlink {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		// FAT and SMB refuse, or pretend.
		_ = w.stage.root.Chmod(name, info.Mode()&^withheld)
		if name != stagedTop {
			return nil
		}
		if info, err = w.stage.root.Stat(name); err == nil && info.Mode()&withheld&^writeBits != 0 {
			w.notes.add(fmt.Sprintf("DEST keeps the mode %04o, so users may read there what they cannot in the SOURCEs", info.Mode().Perm()), "", 0)
			return fs.SkipAll
		}
		return err
	})
}
