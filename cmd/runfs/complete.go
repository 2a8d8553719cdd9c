package main

import (
	"context"
	"io"
	"slices"
	"strings"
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
	return completion.OfPath(ctx, tree, typed)
}

// Cobra's script for fish takes a word as it is written, and so fails after a name with a space.
var fishUnescaped = strings.NewReplacer(
	"(commandline -ct)", "(commandline -ct | string unescape)",
	"(commandline -t |", "(commandline -t | string unescape |")

// mendScripts is called once cobra has added its command completion.
func mendScripts(root *cobra.Command) {
	bash, _, _ := root.Find([]string{"completion", "bash"})
	bash.Long = "To use it in this shell, run: source <(runfs completion bash)"
	bash.RunE = func(cmd *cobra.Command, _ []string) error {
		_, err := io.WriteString(cmd.OutOrStdout(), completion.Bash)
		return err
	}
	fish, _, _ := root.Find([]string{"completion", "fish"})
	fish.RunE = func(cmd *cobra.Command, _ []string) error {
		var script strings.Builder
		terse, _ := cmd.Flags().GetBool("no-descriptions")
		err := root.GenFishCompletion(&script, !terse)
		if err == nil {
			_, err = fishUnescaped.WriteString(cmd.OutOrStdout(), script.String())
		}
		return err
	}
}
