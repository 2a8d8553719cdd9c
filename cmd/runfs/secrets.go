package main

import (
	"os"
	"strings"
	"unsafe"
)

// hideSecretsFromPS removes the secrets of URLs from the command line that other users see in ps.
// The strings of os.Args are the very bytes that the kernel shows, so os.Args gets copies first.
func hideSecretsFromPS() {
	for i, arg := range os.Args {
		if shown := hideSecrets(arg, []string{arg}); shown != arg {
			os.Args[i] = strings.Clone(arg)
			copy(unsafe.Slice(unsafe.StringData(arg), len(arg)), shown+strings.Repeat(" ", len(arg)-len(shown)))
		}
	}
}

// hideSecrets removes from text the user, password, query and fragment of each URL among args.
func hideSecrets(text string, args []string) string {
	for _, arg := range args {
		_, rest, isURL := strings.Cut(arg, "://")
		if !isURL {
			continue
		}
		if i := strings.IndexAny(rest, "?#"); i >= 0 && i+1 < len(rest) {
			text = strings.ReplaceAll(text, rest[i:], "")
			rest = rest[:i]
		}
		authority, _, _ := strings.Cut(rest, "/")
		if i := strings.LastIndex(authority, "@"); i >= 0 {
			text = strings.ReplaceAll(text, "://"+authority[:i+1], "://")
		}
	}
	return text
}
