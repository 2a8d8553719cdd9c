// Package manpage turns the commands' help into one manual page. Cobra's own
// generator makes a page for each command, and links a Markdown parser to do it.
package manpage

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// Render returns the page in roff. It has no date, so that builds are reproducible.
func Render(root *cobra.Command, version string) string {
	var p page
	fmt.Fprintf(&p, ".TH %s 1 \"\" \"%s %s\" \"User Commands\"\n", strings.ToUpper(root.Name()), root.Name(), escape(version))
	fmt.Fprintf(&p, ".SH NAME\n%s \\- %s\n", root.Name(), escape(root.Short))
	fmt.Fprintf(&p, ".SH SYNOPSIS\n.B %s\n.I COMMAND\n[\\fIFLAGS\\fR] [\\fIARGUMENTS\\fR]\n", root.Name())
	p.WriteString(".SH DESCRIPTION\n")
	p.paragraphs(root.Long)
	p.WriteString(".SH COMMANDS\n")
	for _, cmd := range root.Commands() {
		if cmd.IsAvailableCommand() {
			p.command(cmd)
		}
	}
	return p.String()
}

type page struct{ strings.Builder }

func (p *page) command(cmd *cobra.Command) {
	fmt.Fprintf(p, ".SS \"%s %s\"\n", cmd.Root().Name(), escape(cmd.Use))
	if cmd.Long == "" {
		p.paragraphs(cmd.Short + ".")
	} else {
		p.paragraphs(cmd.Long)
	}
	cmd.Flags().VisitAll(p.flag)
	if cmd.Example != "" {
		p.paragraphs("For example:\n" + cmd.Example)
	}
}

func (p *page) flag(flag *pflag.Flag) {
	if flag.Hidden || flag.Name == "help" {
		return
	}
	names := "--" + flag.Name
	if flag.Shorthand != "" {
		names = "-" + flag.Shorthand + ", " + names
	}
	value, usage := pflag.UnquoteUsage(flag)
	if value != "" && flag.DefValue != "" && flag.DefValue != "[]" {
		usage += " (default " + flag.DefValue + ")"
	}
	fmt.Fprintf(p, ".TP\n\\fB%s\\fR \\fI%s\\fR\n%s\n", escape(names), escape(value), escape(usage))
}

// paragraphs fills text, but keeps the lines of a paragraph in which one is indented.
func (p *page) paragraphs(text string) {
	for paragraph := range strings.SplitSeq(strings.TrimSpace(text), "\n\n") {
		if strings.Contains("\n"+paragraph, "\n  ") {
			fmt.Fprintf(p, ".PP\n.nf\n%s\n.fi\n", escape(paragraph))
		} else {
			fmt.Fprintf(p, ".PP\n%s\n", escape(paragraph))
		}
	}
}

var escapes = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, `"`, `\(dq`, "~", `\(ti`, "\n.", "\n\\&.")

func escape(text string) string { return escapes.Replace("\n" + text)[1:] }
