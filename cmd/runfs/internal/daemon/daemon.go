// Package daemon runs this command again in the background, and waits until it is ready.
package daemon

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
)

// The child finds this variable set, and answers on the pipe with "ready" or with its error.
const (
	childVariable = "RUNFS_DAEMON_CHILD"
	pipeFD        = 3
	ready         = "\x00"
)

// Start runs the same command line in a session of its own, with no terminal
// and none of our standard files, which a caller may be waiting to see closed.
func Start() error {
	self, err := os.Executable()
	if err != nil {
		return fmt.Errorf("cannot start the daemon: %w", err)
	}
	answers, theirs, err := os.Pipe()
	if err != nil {
		return fmt.Errorf("cannot start the daemon: %w", err)
	}
	defer answers.Close()
	child := exec.Command(self, os.Args[1:]...)
	child.Env = append(os.Environ(), childVariable+"=1")
	child.ExtraFiles = []*os.File{theirs}
	child.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	err = child.Start()
	theirs.Close()
	if err != nil {
		return fmt.Errorf("cannot start the daemon: %w", err)
	}
	answer, _ := io.ReadAll(answers)
	if string(answer) == ready {
		return child.Process.Release()
	}
	if err := child.Wait(); len(answer) == 0 {
		return fmt.Errorf("the daemon ended before it was ready: %v", err)
	}
	return errors.New(string(answer))
}

// Waiter is the process that called Start. It hears only the first answer.
type Waiter struct{ pipe *os.File }

// Parent returns who waits for this process, or nil unless Start started it.
func Parent() *Waiter {
	if os.Getenv(childVariable) == "" {
		return nil
	}
	_ = os.Unsetenv(childVariable)
	syscall.CloseOnExec(pipeFD)
	return &Waiter{os.NewFile(pipeFD, "pipe to the parent")}
}

// Ready makes Start return nil.
func (w *Waiter) Ready() { w.answer(ready) }

// Fail makes Start return err, if that is not nil.
func (w *Waiter) Fail(err error) {
	if err != nil {
		w.answer(err.Error())
	}
}

func (w *Waiter) answer(text string) {
	_, _ = w.pipe.WriteString(text)
	w.pipe.Close()
}
