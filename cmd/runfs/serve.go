package main

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
)

func newServeCommand() *cobra.Command {
	var flags daemonFlags
	var listening listenFlags
	cmd := &cobra.Command{
		Use:   "serve SOURCE...",
		Short: "Show the same tree over HTTP and WebDAV, with no FUSE",
		Long: `Serve shows the tree of the SOURCEs to browsers, scripts and WebDAV clients, until
Ctrl-C, SIGTERM or SIGHUP. It prints a URL to open, and the ssh command that reaches
it from another machine.

Every request needs a token: that in RUNFS_TOKEN, which is never printed, or else a
random one, which the printed URL has. Other clients than browsers send it as a Bearer
token, or as the password of any user. Links stay inside the SOURCEs and --allow-path.`,
		Example: `  runfs serve /data/raw
  RUNFS_TOKEN=$(cat ~/.runfs-token) runfs serve --listen 8642 /data/proc /data/raw`,
		Args: func(cmd *cobra.Command, args []string) error {
			return cmp.Or(wantArgs(1, anyNumber, "a SOURCE")(cmd, args), listening.check())
		},
		RunE: func(cmd *cobra.Command, sources []string) error {
			// Whoever is let in reads as this user, so links must not lead to other files.
			flags.confined = true
			tree, err := flags.open(sources)
			if err != nil {
				return err
			}
			defer tree.Close()
			return listening.serve(cmd, tree, titleOf(sources), &flags.service)
		},
	}
	flags.register(cmd)
	listening.register(cmd)
	return cmd
}

// titleOf names a tree after its sources, without their folders or a URL's secrets.
func titleOf(sources []string) string {
	var names []string
	for _, source := range sources {
		if absolute, err := filepath.Abs(source); err == nil && !strings.Contains(source, "://") {
			source = absolute
		}
		names = append(names, path.Base(hideSecrets(source, sources)))
	}
	return strings.Join(names, " + ")
}
