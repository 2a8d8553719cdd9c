package main

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"runfs/layout"
)

const (
	metricsInterval = 15 * time.Second
	metricsEnding   = ".prom" // the node exporter reads no other files
)

// metricsFile keeps a tree's counters where the node exporter collects them.
type metricsFile struct {
	path string
	tree *layout.Tree
	// written stays open, so that no other file can get its inode number.
	written         *os.File
	stopping, ended chan struct{}
}

// newMetricsFile checks that the file can be written. It leaves alone that of a daemon that is running.
func newMetricsFile(path string, tree *layout.Tree) (_ *metricsFile, err error) {
	m := &metricsFile{tree: tree, stopping: make(chan struct{}), ended: make(chan struct{})}
	var probe *os.File
	if m.path, err = filepath.Abs(path); err == nil {
		probe, err = m.create()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot write the metrics: %w", err)
	}
	return m, errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// create makes a file for the owner and the folder's group alone: it tells who reads how much.
func (m *metricsFile) create() (*os.File, error) {
	folder, name := filepath.Split(m.path)
	info, err := os.Stat(folder)
	if err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(folder, name+".*")
	if err == nil && file.Chown(-1, int(info.Sys().(*syscall.Stat_t).Gid)) == nil {
		_ = file.Chmod(0o640) // or else it stays private
	}
	return file, err
}

func (m *metricsFile) write() error {
	file, err := m.create()
	if err != nil {
		return err
	}
	if _, err = file.Write(m.tree.Metrics(strings.TrimSuffix(filepath.Base(m.path), metricsEnding))); err == nil {
		err = os.Rename(file.Name(), m.path)
	}
	if err != nil {
		return cmp.Or(err, file.Close(), os.Remove(file.Name()))
	}
	if m.written != nil {
		m.written.Close()
	}
	m.written = file
	return nil
}

// isTakenOver is true once a later daemon writes the file, as after an upgrade.
func (m *metricsFile) isTakenOver() bool {
	present, err := os.Stat(m.path)
	if err != nil || m.written == nil {
		return false
	}
	own, err := m.written.Stat()
	return err == nil && !os.SameFile(own, present)
}

// start has written the file once when it returns.
func (m *metricsFile) start(log *slog.Logger) {
	wasFailing := false
	update := func() {
		if m.isTakenOver() {
			return
		}
		err := m.write()
		if err != nil && !wasFailing {
			log.Error("cannot write the metrics", "cause", err)
		}
		wasFailing = err != nil
	}
	update()
	go func() {
		defer close(m.ended)
		for {
			select {
			case <-time.After(metricsInterval):
				update()
			case <-m.stopping:
				return
			}
		}
	}()
}

// stop removes the file, which would pass for that of a daemon that is idle.
func (m *metricsFile) stop() {
	close(m.stopping)
	<-m.ended
	if m.written != nil && !m.isTakenOver() {
		os.Remove(m.path)
	}
}
