package main

import (
	"context"
	"io"
	"regexp"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"runfs/cmd/runfs/internal/completion"
)

// completionTimeout keeps a shell from waiting on slow storage.
const completionTimeout = 5 * time.Second

// completePath completes a PATH after at most so many SOURCEs. Where none fits, the shell offers its files:
// the word may be another SOURCE, or a DEST.
func (f *treeFlags) completePath(mostSources int) cobra.CompletionFunc {
	return func(cmd *cobra.Command, sources []string, typed string) ([]string, cobra.ShellCompDirective) {
		otherwise := cobra.ShellCompDirectiveDefault
		switch {
		case len(sources) == 0 || slices.Contains(sources[1:], "."): // which is the PATH
			return nil, otherwise
		case len(sources) > mostSources:
			return nil, cobra.ShellCompDirectiveNoFileComp
		case mostSources == 1:
			otherwise = cobra.ShellCompDirectiveNoFileComp
		}
		ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
		defer cancel()
		found := make(chan []completion.Word, 1)
		go func() { found <- f.wordsFor(ctx, sources, typed) }()
		select {
		case words := <-found:
			if len(words) > 0 {
				return completion.ForShell(words)
			}
		case <-ctx.Done():
		}
		return nil, otherwise
	}
}

func (f *treeFlags) wordsFor(ctx context.Context, sources []string, typed string) []completion.Word {
	tree, err := f.open(sources)
	if err != nil {
		return nil
	}
	defer tree.Close()
	words := completion.OfPath(ctx, tree, typed)
	if len(words) == 0 && escaped.MatchString(typed) { // fish passes the word as it is written
		return completion.OfPath(ctx, tree, escaped.ReplaceAllString(typed, "$1"))
	}
	return words
}

var escaped = regexp.MustCompile(`\\+(.)`)

// useOwnBashScript is called once cobra has added its command completion.
func useOwnBashScript(root *cobra.Command) {
	if bash, _, err := root.Find([]string{"completion", "bash"}); err == nil && bash.Name() == "bash" {
		bash.Long = "To use it in this shell, run: source <(runfs completion bash)"
		bash.RunE = func(cmd *cobra.Command, _ []string) error {
			_, err := io.WriteString(cmd.OutOrStdout(), completion.Bash)
			return err
		}
	}
}
