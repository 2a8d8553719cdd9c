package catalog

import (
	"os"
	"slices"
	"syscall"

	"runfs/internal/store"
)

// proposalParts are the folders of a proposal. They are often symlinks to other file systems.
var proposalParts = []string{"raw", "proc", "red", "usr"}

// admitAround lets a confined store reach what belongs to a SOURCE, though it lies outside: the
// parts of a proposal, the usr of the proposal that it is in, and the aliases beside a file.
func (c *Catalog) admitAround(m member) {
	path, isLocal := m.location.LocalPath()
	if !isLocal || !c.confined {
		return
	}
	if info, err := os.Stat(path); err == nil {
		c.sourceOwners = append(c.sourceOwners, ownerOf(info))
	}
	folder := m.location
	if !m.isFolder && m.pattern == nil {
		folder = folder.Parent()
		if aliases := folder.Child(aliasFileName); linkAt(aliases) == nil {
			c.store.Admit(aliases)
		}
	} else {
		_, _ = c.listWithParts(folder, func(os.FileInfo) bool { return true }) // the next listing reports a failure
	}
	for _, run := range []store.Location{folder, folder.Child("any run")} {
		if usr := proposalUsr(run); usr != nil {
			c.store.Admit(usr)
		}
	}
}

// listWithParts lists a folder. If that is a proposal, it first admits its parts that are trusted symlinks.
func (c *Catalog) listWithParts(folder store.Location, trusted func(link os.FileInfo) bool) ([]store.Entry, error) {
	entries, err := folder.List()
	var refused []store.Location
	for _, entry := range entries {
		// A symlink that may not be followed is listed as a file.
		if c.confined && !entry.IsDir && slices.Contains(proposalParts, entry.Name) {
			if link := linkAt(folder.Child(entry.Name)); link != nil && trusted(link) {
				refused = append(refused, folder.Child(entry.Name))
			}
		}
	}
	hasRuns := func(part string) bool { return part != "usr" && holdsRuns(store.Unconfined(folder.Child(part))) }
	if len(refused) == 0 || !slices.ContainsFunc(proposalParts, hasRuns) {
		return entries, err
	}
	for _, part := range refused {
		c.store.Admit(part)
	}
	return folder.List()
}

// isTrustedLink keeps whoever may write somewhere under a SOURCE from making up a proposal that leads anywhere.
func (c *Catalog) isTrustedLink(link os.FileInfo) bool {
	owner := ownerOf(link)
	return owner == 0 || int(owner) == os.Geteuid() || slices.Contains(c.sourceOwners, owner)
}

// linkAt is nil unless the location is a local symlink.
func linkAt(location store.Location) os.FileInfo {
	if path, isLocal := location.LocalPath(); isLocal {
		if info, err := os.Lstat(path); err == nil && info.Mode()&os.ModeSymlink != 0 {
			return info
		}
	}
	return nil
}

func ownerOf(info os.FileInfo) uint32 { return info.Sys().(*syscall.Stat_t).Uid }
