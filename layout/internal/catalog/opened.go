package catalog

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"runfs/internal/datafile"
	"runfs/internal/fault"
	"runfs/internal/filepattern"
	"runfs/internal/run"
	"runfs/internal/work"
)

const (
	// stillWritten is how long after its last change a file that is not whole is waited for.
	stillWritten = time.Minute
	// coarsestClock is how long after a change another may leave a file's times as they are.
	coarsestClock = time.Second
	openAttempts  = 3
)

// openedFile is the outcome of opening one version of a file. Snapshots share it.
type openedFile struct {
	listedFile
	id     work.ID // stands for the version, or for why it could not be opened
	kind   kind
	opened time.Time
	links  uint64 // a digest of the changes in linked files since this version was first opened

	file datafile.Watched
	// reader is the one that was to read it, or did. content is nil for a plain file.
	reader  *run.Reader
	content run.File
	// mayBeHeld says that a writer that is not in SWMR mode seemed to have the file open.
	mayBeHeld bool
	noWait    bool
}

func (s *openedFile) isPlain() bool { return s.err == nil && s.content == nil }

func (s *openedFile) isLive() bool { return s.err == nil && s.file.Live() }

func (s *openedFile) weight() int64 {
	if s.content == nil {
		return 2048
	}
	return s.content.Weight() + s.file.Weight()
}

// numbered is nil unless the file is one of a series that is named by a pattern.
func (s *openedFile) numbered() run.Numbered {
	if numbered, ok := s.content.(run.Numbered); ok && numbered.InSeries() {
		return numbered
	}
	return nil
}

// pattern names the series that the file is one of, with any padding.
func (s *openedFile) pattern() (filepattern.Pattern, bool) {
	if s.numbered() == nil {
		return filepattern.Pattern{}, false
	}
	return filepattern.Of(s.location.Base(), s.numbered().Pattern(), s.numbered().Has)
}

func (s *openedFile) changedLately() bool { return time.Since(s.info.ModTime).Abs() < stillWritten }

// awaited reports whether a writer is still given time to complete the file.
func (s *openedFile) awaited() bool { return !s.noWait && s.changedLately() }

// unfinished reports whether the file looks like one that is still being written.
func (s *openedFile) unfinished() bool {
	return (s.err != nil && !errors.Is(s.err, fault.ErrDenied) || s.mayBeHeld) && s.awaited()
}

// failure is why the file cannot be a part of a run.
func (s *openedFile) failure() error {
	if s.err == nil && (s.file.Held() != nil || s.unfinished() && s.completePart() == nil) {
		return s.file.MayBeHeld()
	}
	return s.err
}

// completePart is nil but for a file on its own to which a writer adds whole trains.
func (s *openedFile) completePart() run.File {
	if appended, ok := s.content.(run.Appended); ok && s.kind == singleFile {
		return appended.Complete()
	}
	return nil
}

// abandoned says which trains a SWMR writer that has gone quiet never completed, if any.
func (s *openedFile) abandoned() []string {
	withholding, ok := s.content.(run.Withholding)
	if !ok || !s.isLive() || s.awaited() {
		return nil
	}
	train := withholding.FirstWithheld()
	if train == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%s: its trains from %d on are left out, because its SWMR writer has not completed them", s.location, train)}
}

// load opens a file as a part of a run of that reader or, if that is nil, as whatever it is.
func (c *Catalog) load(seen listedFile, as kind, reader *run.Reader) *openedFile {
	return c.loadAfter(nil, seen, as, reader)
}

// loadAfter is load for a new version of a file, which may be nil. What the two share need not be read again.
func (c *Catalog) loadAfter(old *openedFile, seen listedFile, as kind, reader *run.Reader) *openedFile {
	var earlier datafile.Watched
	if old != nil {
		earlier = old.file
	}
	var s *openedFile
	for range openAttempts {
		s = &openedFile{listedFile: seen, kind: as, reader: reader, opened: time.Now(), noWait: c.noWait}
		if s.err == nil {
			s.err = c.read(s, earlier)
		}
		if !errors.Is(s.err, fault.ErrChanged) {
			break
		}
	}
	if s.err != nil {
		s.id = s.id.With(s.location.String(), s.err.Error()).WithNumber(s.info.Version)
	} else {
		s.id = s.file.ID()
	}
	return s
}

func (c *Catalog) read(s *openedFile, earlier datafile.Watched) (err error) {
	if s.file, err = c.opener.OpenSeen(s.location, s.info, earlier); err != nil {
		return nameOtherFormat(s.location, err)
	}
	s.info = s.file.Identify().Info
	s.mayBeHeld = s.changedLately() && s.file.MayBeHeld() != nil
	if s.reader != nil {
		s.content, err = s.reader.Read(s.file, false)
		return err
	}
	for _, reader := range readers {
		if s.content, err = reader.Read(s.file, true); !errors.Is(err, run.ErrOtherLayout) {
			s.reader = reader
			return err
		}
	}
	return nil
}

// isFinal reports whether opening the same version again would fail in the same way.
func isFinal(err error) bool { return fault.IsMalformed(err) || errors.Is(err, run.ErrOtherLayout) }

// reload keeps the old file, which may be nil, unless it or one that it led to has changed.
func (c *Catalog) reload(old *openedFile, seen listedFile, as kind, reader *run.Reader) *openedFile {
	if old == nil || old.kind != as || old.info.Version != seen.info.Version {
		return c.loadAfter(old, seen, as, reader)
	}
	if old.err != nil {
		if isFinal(old.err) {
			return old
		}
		if again := c.load(seen, as, reader); again.err == nil || again.err.Error() != old.err.Error() {
			return again
		}
		return old
	}
	changed := old.file.ChangedLinks()
	mayHaveGrown := old.file.Live() && old.opened.Sub(old.info.ModTime).Abs() < coarsestClock
	if len(changed) == 0 && !mayHaveGrown {
		return old
	}
	s := c.loadAfter(old, seen, as, reader)
	s.links = old.links
	if len(changed) > 0 {
		digest := sha256.Sum256(fmt.Append(nil, old.links, changed))
		s.links = binary.LittleEndian.Uint64(digest[:])
	}
	return s
}
