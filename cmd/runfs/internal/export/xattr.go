package export

import (
	"errors"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"runfs/layout"
)

// setXattr is replaced by tests, which cannot count on a file system without xattrs.
var setXattr = unix.Fsetxattr

// label gives a file or a folder the node's xattrs. One that DEST refuses
// costs a warning, not the export: info.json has the same facts.
func (w *writer) label(file *os.File, node *layout.Node, flags int) error {
	xattrs, err := node.XattrsContext(w.ctx)
	if err != nil {
		return err
	}
	// ext4 has one block for them all, and the type and the shape matter most.
	xattrs = slices.Clone(xattrs)
	slices.SortStableFunc(xattrs, func(a, b layout.Xattr) int { return rank(a) - rank(b) })
	for _, xattr := range xattrs {
		switch err := setXattr(int(file.Fd()), xattr.Name, []byte(xattr.Value), flags); {
		case err == nil:
		case errors.Is(err, unix.ENOTSUP):
			w.notes.add("DEST does not support extended attributes, so types and units are only in info.json", "", 0)
			return nil
		default:
			w.notes.add("DEST refused extended attributes ("+err.Error()+")", xattr.Name+" of /"+node.Path(), fewExamples)
		}
	}
	return nil
}

func rank(xattr layout.Xattr) int {
	if strings.HasPrefix(xattr.Name, "user.attr.") {
		return 1 + len(xattr.Value)
	}
	return 0
}

// labelExisting labels a DEST that was a folder already. The export is in place by now, so it cannot fail.
func (w *writer) labelExisting(top *layout.Node) {
	flags := unix.XATTR_CREATE
	if w.opts.Force {
		flags = 0
	}
	folder, err := os.Open(w.dest.folder)
	if err == nil {
		defer folder.Close()
		err = w.label(folder, top, flags)
	}
	if err != nil {
		w.notes.add("DEST itself has no extended attributes: "+err.Error(), "", 0)
	}
}
