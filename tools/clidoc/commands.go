package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/bomcli"
	"github.com/aicr-toolkit/aicr/pkg/cli"
)

func commandReference() string {
	var index, sections strings.Builder
	describe(&index, &sections, cli.Command())
	describe(&index, &sections, bomcli.Command())
	return "# Command reference\n\n`make docs` writes this page from the commands' help.\n\n" +
		"| Command | What it does |\n|---|---|\n" + index.String() + sections.String()
}

func describe(index, sections *strings.Builder, cmd *cobra.Command) {
	name := cmd.CommandPath()
	fmt.Fprintf(index, "| [`%s`](#%s) | %s |\n", name, strings.ReplaceAll(name, " ", "-"), cmd.Short)
	fmt.Fprintf(sections, "\n## %s\n\n```text\n%s\n\nUsage:\n  %s\n\nExamples:\n%s\n", name, cmp.Or(cmd.Long, cmd.Short), cmd.UseLine(), cmd.Example)
	if cmd.HasAvailableLocalFlags() {
		sections.WriteString("\nFlags:\n" + cmd.LocalFlags().FlagUsagesWrapped(110))
	}
	sections.WriteString("```\n")
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			describe(index, sections, sub)
		}
	}
}
