package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"runfs/internal/selector"
)

const selectorsIntro = `A selector is an unlisted folder that shows the folder it stands in, narrowed. They
chain from left to right, as in KEY/@index=0:10/@roi=0:8/@mean/data.csv. In any
folder, the file @help has those that work there, with examples from its data.
'runfs help @index' shows how to write one.
`

const refHelp = `
A REF is another key: an alias, SOURCE+KEY with + for each /, or a key of the same
source. Selectors may follow it, as in xgm@mean, and alone they mean the key itself.
`

func newSelectorsTopic() *cobra.Command {
	var text strings.Builder
	text.WriteString(selectorsIntro + "\n")
	for _, row := range selector.Table {
		fmt.Fprintf(&text, "  %-17s %s\n", "@"+row.Name, row.Help)
	}
	return &cobra.Command{Use: "selectors", Short: "The names such as @index=0:10 that narrow a folder", Long: text.String()}
}

// addSelectorHelp lets the command help take a selector, and fail for what it does not know.
func addSelectorHelp(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Use, help.Short = "help [COMMAND | selectors | @SELECTOR]", "Describe a command or a selector"
	help.Long, help.Example = "", "  runfs help export\n  runfs help selectors\n  runfs help @by"
	help.Run, help.RunE = nil, func(cmd *cobra.Command, args []string) error {
		topic, _, err := root.Find(args)
		if err == nil && (len(args) == 0 || topic != root) {
			topic.InitDefaultHelpFlag()
			topic.InitDefaultVersionFlag()
			return topic.Help()
		}
		row, unknown := selector.Named(args[0])
		switch {
		case unknown == nil:
			_, err = fmt.Fprint(cmd.OutOrStdout(), describeSelector(row))
			return err
		case !selector.Is(args[0]):
			unknown = fmt.Errorf("there is no command %q; 'runfs help' lists them", args[0])
		}
		return &exitError{exitUsage, unknown}
	}
	commands := help.ValidArgsFunction
	help.ValidArgsFunction = func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		all, directive := commands(cmd, args, typed)
		if len(args) == 0 && strings.HasPrefix("selectors", typed) {
			all = append(all, "selectors")
		}
		for _, row := range selector.Table {
			if name := "@" + row.Name; len(args) == 0 && typed != "" && strings.HasPrefix(name, typed) {
				all = append(all, cobra.CompletionWithDesc(name, row.Help))
			}
		}
		return all, directive
	}
}

func describeSelector(row selector.Row) string {
	text := fmt.Sprintf("@%s: %s.\n\nWrite %s.\nIt stands in the folder of %s.\n", row.Name, row.Help, row.Form, row.Places)
	if row.TakesREF() {
		text += refHelp
	}
	return text
}
