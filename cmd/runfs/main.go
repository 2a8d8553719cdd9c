// Command runfs shows scientific run data as folders of plain files.
package main

import (
	"errors"
	"fmt"
	"math"
	"os"

	"github.com/spf13/cobra"

	"runfs/cmd/runfs/internal/terminal"
)

// Exit codes. The last two are a shell's, and only exec uses them.
const (
	exitFailure    = 1
	exitUsage      = 2
	exitProblems   = 3
	exitCannotRun  = 126
	exitNoSuchFile = 127
)

const rootHelp = `runfs shows European XFEL runs, openPMD series and any HDF5 file as folders of
plain files, which ls, cat, cp and np.load can read. It never writes to a source.

A SOURCE is a run's folder, a folder of runs, one HDF5 file or ADIOS2 dataset, a
series pattern such as data%T.h5, s3://bucket/prefix or https://host/file.h5. In any
folder, the file @help has the selectors that narrow it, and @errors.log says why a
read failed.

Exit codes:
  0  success
  1  failure, with its cause on one line of standard error
  2  a wrong command line
  3  check found problems
exec exits as its command did.`

func main() {
	hideSecretsFromPS()
	os.Exit(run(newRootCommand()))
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "runfs",
		Short: "Show scientific run data as folders",
		Long:  rootHelp,
		Example: `  runfs demo
  runfs mount /data/raw ~/runs`,
		Version:       versionLine(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(
		newMountCommand(),
		newUnmountCommand(),
		newExecCommand(),
		newServeCommand(),
		newDemoCommand(),
		newLsCommand(),
		newCatCommand(),
		newFindCommand(),
		newCheckCommand(),
		newExportCommand(),
		newChunkstatsCommand(),
		newVersionCommand(),
		newManCommand(),
		newSelectorsTopic(),
	)
	addSelectorHelp(root)
	root.SetVersionTemplate("{{.Version}}\n")
	return root
}

const anyNumber = math.MaxInt

// wantArgs checks the number of arguments, and says in words what is wanted.
func wantArgs(least, most int, what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("%s needs %s", cmd.Name(), what)
		}
		return nil
	}
}

// exitError ends the program with a code of its own. It prints nothing if err is nil.
type exitError struct {
	code int
	err  error
}

func (e *exitError) Error() string {
	if e.err == nil {
		return fmt.Sprintf("exit status %d", e.code)
	}
	return e.err.Error()
}

func (e *exitError) Unwrap() error { return e.err }

// run executes the command line, prints any error and returns the exit code.
func run(root *cobra.Command) int {
	// Cobra's errors have no type, but it finds them all before this hook.
	parsed := false
	root.PersistentPreRun = func(*cobra.Command, []string) { parsed = true }

	// Left alone, cobra answers an unknown shell with its help and success, and that gets sourced.
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.Example = "  runfs completion bash > ~/.local/share/bash-completion/completions/runfs"
		completion.Args = wantArgs(0, 0, "a SHELL: bash, zsh or fish")
		completion.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
		mendScripts(root)
	}

	root.SetArgs(fromMountHelper(root, os.Args[1:]))
	cmd, err := root.ExecuteC()
	if err == nil {
		return 0
	}
	exit := &exitError{code: exitFailure, err: err}
	if !errors.As(err, &exit) && !parsed {
		exit.code = exitUsage
		exit.err = fmt.Errorf("%s (see '%s --help')", oneLine(err.Error()), cmd.CommandPath())
	}
	if exit.err != nil {
		fmt.Fprintln(os.Stderr, "runfs:", terminal.Escape(hideSecrets(exit.err.Error(), os.Args[1:])))
	}
	return exit.code
}
