package command

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
)

// Usage is Cobra's usage text with the flags wrapped. A usage template could do
// that, but text/template keeps every method of every type in the binary.
func Usage(cmd *cobra.Command) error {
	const width = 80
	var forms, commands, last string
	if cmd.Runnable() {
		forms = "  " + cmd.UseLine() + "\n"
	}
	if cmd.HasAvailableSubCommands() {
		forms += "  " + cmd.CommandPath() + " [command]"
		last = fmt.Sprintf("\nUse \"%s [command] --help\" for more information about a command.\n", cmd.CommandPath())
	}
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() || sub.Name() == "help" {
			commands += fmt.Sprintf("  %-*s %s\n", sub.NamePadding(), sub.Name(), sub.Short)
		}
	}
	var sections []string
	for _, section := range []struct{ title, text string }{
		{"Usage", forms},
		{"Examples", cmd.Example},
		{"Available Commands", commands},
		{"Flags", cmd.LocalFlags().FlagUsagesWrapped(width)},
		{"Global Flags", cmd.InheritedFlags().FlagUsagesWrapped(width)},
	} {
		if section.text != "" {
			sections = append(sections, section.title+":\n"+strings.TrimRight(section.text, " \n")+"\n")
		}
	}
	_, err := io.WriteString(cmd.OutOrStderr(), strings.Join(sections, "\n")+last)
	return err
}
