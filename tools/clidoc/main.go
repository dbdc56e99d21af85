// Command clidoc writes docs/cli.md from the commands themselves. With -check
// it only says whether that file is stale. Run it from the top of the checkout.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/bomcli"
	"github.com/aicr-toolkit/aicr/pkg/cli"
)

const path = "docs/cli.md"

func main() {
	check := flag.Bool("check", false, "fail if "+path+" is stale, and write nothing")
	flag.Parse()
	if err := run(*check); err != nil {
		fmt.Fprintln(os.Stderr, "clidoc:", err)
		os.Exit(1)
	}
}

func run(check bool) error {
	var index, sections strings.Builder
	describe(&index, &sections, cli.Command())
	describe(&index, &sections, bomcli.Command())
	page := "# Command reference\n\n`make docs` writes this page from the commands' help.\n\n" +
		"| Command | What it does |\n|---|---|\n" + index.String() + sections.String()
	if !check {
		return os.WriteFile(path, []byte(page), 0o644)
	}
	stored, err := os.ReadFile(path)
	if err == nil && string(stored) != page {
		err = errors.New(path + " is stale; run 'make docs'")
	}
	return err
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
