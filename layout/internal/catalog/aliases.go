package catalog

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"runfs/internal/aliases"
	"runfs/internal/fault"
	"runfs/internal/store"
	"runfs/internal/view"
	"runfs/layout/internal/tree"
)

const aliasFileName = "extra-data-aliases.yml"

// aliasFiles finds a run's alias files, the one that wins first.
func (c *Catalog) aliasFiles(surveys []survey) []listedFile {
	if surveys[0].kind == otherFolder {
		return nil
	}
	var files []listedFile
	if c.aliases != nil {
		info, err := c.aliases.Stat()
		files = append(files, listedFile{c.aliases, info, err})
	}
	for _, surveyed := range surveys {
		for _, folder := range aliasFolders(surveyed) {
			file := statEntry(folder, store.Entry{Name: aliasFileName})
			isKnown := slices.ContainsFunc(files, func(f listedFile) bool { return f.location.String() == file.location.String() })
			// Where we may not even look, nothing says that there is a file.
			if !isKnown && !errors.Is(file.err, fs.ErrNotExist) && !errors.Is(file.err, fault.ErrDenied) {
				files = append(files, file)
			}
		}
	}
	return files
}

// aliasFolders is the run's folder and its proposal's usr.
func aliasFolders(surveyed survey) []store.Location {
	folder := dataFolder(surveyed)
	return slices.DeleteFunc([]store.Location{folder, proposalUsr(folder)}, func(l store.Location) bool { return l == nil })
}

// dataFolder is the folder that holds the data. It is nil for a link to one file, which gives
// no right to its neighbours.
func dataFolder(surveyed survey) store.Location {
	if surveyed.kind != singleFile {
		return surveyed.location
	}
	if _, local := surveyed.location.LocalPath(); local {
		return surveyed.location.Parent()
	}
	return nil
}

// proposalUsr is PROPOSAL/usr for a folder such as PROPOSAL/raw/RUN, and else nil.
func proposalUsr(folder store.Location) store.Location {
	if folder == nil || !slices.Contains([]string{"raw", "proc", "red", "open"}, folder.Parent().Base()) {
		return nil
	}
	return folder.Parent().Parent().Child("usr")
}

func readAliases(files []listedFile) (naming view.Naming, problems []string) {
	naming.Follow = tree.FollowView
	for _, file := range files {
		naming.AliasFiles = append(naming.AliasFiles, file.location)
		data, err := readAliasFile(file)
		if err != nil {
			cause := "the aliases cannot be read: " + err.Error()
			problems, naming.Rejected = append(problems, cause), append(naming.Rejected, aliases.Rejection{Cause: cause})
			continue
		}
		found, faults, rejected := aliases.Parse(file.location.String(), data)
		found = slices.DeleteFunc(found, func(alias aliases.Alias) bool { return naming.Rejected.MayHave(alias.Name) })
		naming.Aliases, naming.Rejected = append(naming.Aliases, found...), append(naming.Rejected, rejected...)
		problems = append(problems, faults...)
	}
	return naming, problems
}

func readAliasFile(file listedFile) ([]byte, error) {
	if file.err != nil {
		return nil, file.err
	}
	opened, err := file.location.Open()
	if err != nil {
		return nil, err
	}
	if opened.Info().Size > aliases.MaxFileBytes {
		return nil, fmt.Errorf("%s: it is larger than %d bytes", file.location, aliases.MaxFileBytes)
	}
	return io.ReadAll(io.NewSectionReader(opened, 0, opened.Info().Size))
}
