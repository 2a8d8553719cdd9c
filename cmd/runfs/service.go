package main

import (
	"cmp"
	"context"
	"log/slog"
	"os"
	"syscall"

	systemd "github.com/coreos/go-systemd/v22/daemon"
	"golang.org/x/sys/unix"
)

// service is what a mount or a server tells its admin, from start to stop. The zero service tells nothing.
type service struct {
	log      *slog.Logger
	level    slog.Level // of the lines at start and stop
	sources  []string
	file     *logFile     // may be nil
	metrics  *metricsFile // may be nil
	detached bool         // it has no terminal that could hang up
}

func (s *service) say(level slog.Level, message string, attributes ...any) {
	cmp.Or(s.log, slog.New(slog.DiscardHandler)).Log(context.Background(), level, message, attributes...)
}

// started is called once requests are answered, at the place of that kind.
func (s *service) started(kind, place string) {
	sources := make([]string, len(s.sources))
	for i, source := range s.sources {
		sources[i] = hideSecrets(source, s.sources)
	}
	s.say(s.level, "started", "version", versionName(), "pid", os.Getpid(), kind, place, "sources", sources)
	if s.metrics != nil {
		s.metrics.start(s.log)
	}
}

func (s *service) stopped(level slog.Level, reason string) {
	if s.metrics != nil {
		s.metrics.stop()
	}
	s.say(level, "stopped", "version", versionName(), "pid", os.Getpid(), "reason", reason)
}

// run tells systemd that it is ready, and returns when it is time to stop. ended gets nil if the mount is gone.
func (s *service) run(signals <-chan os.Signal, ended <-chan error) error {
	isSupervised := s.notify(systemd.SdNotifyReady)
	defer s.notify(systemd.SdNotifyStopping)
	for {
		select {
		case signal := <-signals:
			switch {
			case signal != syscall.SIGHUP:
				s.stopped(s.level, unix.SignalName(signal.(syscall.Signal)))
			case s.detached || isSupervised:
				s.reopenLog()
				continue
			default:
				s.stopped(slog.LevelWarn, "SIGHUP, as when a terminal closes; under nohup it would go on")
			}
			return nil
		case err := <-ended:
			if err != nil {
				s.stopped(slog.LevelError, err.Error())
			} else {
				s.stopped(s.level, "unmounted")
			}
			return err
		}
	}
}

// notify reports whether systemd is listening.
func (s *service) notify(state string) bool {
	sent, err := systemd.SdNotify(false, state)
	if err != nil {
		s.say(slog.LevelWarn, "cannot notify systemd", "cause", err)
	}
	return sent
}

func (s *service) reopenLog() {
	if s.file != nil {
		if err := s.file.open(); err != nil {
			s.say(slog.LevelError, "going on with the old log", "cause", err)
		}
	}
	s.say(slog.LevelInfo, "going on after SIGHUP")
}
