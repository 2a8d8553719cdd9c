package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// job is one seed, and the target that it damages.
type job struct {
	Seed         int
	File, Source string
}

// process is a worker. It is started when needed, and again after it has died.
type process struct {
	fixtures               fixtures
	soundFolder, ownFolder string

	cmd     *exec.Cmd
	jobs    io.WriteCloser
	results *json.Decoder
	log     bytes.Buffer
}

func (p *process) start() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if err := p.fixtures.writeTo(p.ownFolder); err != nil {
		return err
	}
	cmd := exec.Command(self, "-worker", "-keep", *keep, p.soundFolder, p.ownFolder)
	p.log.Reset()
	cmd.Stderr = &p.log
	if p.jobs, err = cmd.StdinPipe(); err != nil {
		return err
	}
	results, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err == nil {
		p.cmd, p.results = cmd, json.NewDecoder(results)
	}
	return err
}

func (p *process) stop() {
	if p.cmd != nil {
		p.jobs.Close()
		_ = p.cmd.Wait()
		p.cmd = nil
	}
}

// do returns an error if the worker crashed, hung or outgrew its cap.
func (p *process) do(j job) (r result, err error) {
	isNew := p.cmd == nil
	if isNew {
		if err := p.start(); err != nil {
			return r, err
		}
	}
	// SIGQUIT makes it say where it is.
	worker := p.cmd.Process
	watchdog := time.AfterFunc(*timeLimit, func() { _ = worker.Signal(syscall.SIGQUIT) })
	if err = json.NewEncoder(p.jobs).Encode(j); err == nil {
		err = p.results.Decode(&r)
	}
	switch inTime := watchdog.Stop(); {
	case !inTime:
		p.stop()
		return r, fmt.Errorf("hang: over %v\n%.8000s", *timeLimit, &p.log)
	case err != nil:
		p.stop()
		return r, fmt.Errorf("crash: %w\n%.8000s", err, &p.log)
	case r.PeakMiB > memoryCapMiB && !isNew: // the trees of earlier seeds may not have been freed yet
		p.stop()
		return p.do(j)
	case r.PeakMiB > memoryCapMiB:
		p.stop()
		return r, fmt.Errorf("memory: %d MiB, over the cap of %d", r.PeakMiB, memoryCapMiB)
	}
	return r, nil
}
