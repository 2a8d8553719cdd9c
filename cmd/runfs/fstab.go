package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// ownSource is what /proc/mounts shows as the source. An fstab line that starts
// with it is known to be mounted, so that mount -a leaves it alone.
const ownSource = "runfs"

// genericOptions are mount(8)'s own, or say what holds anyway.
var genericOptions = strings.Fields(`defaults ro rw auto noauto nofail _netdev dev nodev suid nosuid exec noexec
	user nouser users owner group atime noatime relatime nodiratime strictatime async sync comment`)

// fromMountHelper turns the call that mount(8) makes for the type fuse.runfs, SOURCE MOUNTPOINT -o OPTIONS,
// into that of the command mount. It leaves any other as it is.
func fromMountHelper(root *cobra.Command, args []string) []string {
	if len(args) != 4 || args[2] != "-o" || slices.ContainsFunc(root.Commands(), func(cmd *cobra.Command) bool { return cmd.Name() == args[0] }) {
		return args
	}
	var sources []string
	if args[0] != ownSource {
		sources = args[:1:1]
	}
	flags := []string{"mount", "--daemon", "--quiet"}
	for option := range strings.SplitSeq(args[3], ",") {
		switch name, value, _ := strings.Cut(option, "="); {
		case name == "source":
			sources = append(sources, value)
		case name != "" && !slices.Contains(genericOptions, name) && !strings.HasPrefix(name, "x-"):
			flags = append(flags, "--"+strings.ReplaceAll(name, "_", "-")+option[len(name):])
		}
	}
	return slices.Concat(flags, []string{"--"}, sources, args[1:2])
}
