package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/atomicfile"
	"github.com/aicr-toolkit/aicr/pkg/internal/catalog/catalogdir"
)

// outputFlag adds -o. A file that ends in .json chooses the format, unless --format does.
func outputFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().VarP(outputPath{path, cmd}, "output", "o", "write to this `FILE` instead of stdout")
}

// outputPath is the value of -o.
type outputPath struct {
	path *string
	cmd  *cobra.Command
}

func (o outputPath) String() string { return *o.path }
func (o outputPath) Type() string   { return "string" }

func (o outputPath) Set(path string) error {
	*o.path = path
	flag := o.cmd.Flags().Lookup("format")
	if flag == nil || flag.Changed {
		return nil
	}
	formats := []string{flag.DefValue}
	if strings.HasSuffix(strings.ToLower(path), ".spdx.json") {
		formats = []string{"spdx", "json", flag.DefValue}
	} else if isJSONName(path) {
		formats = []string{"json", "cyclonedx", flag.DefValue}
	}
	for _, format := range formats {
		if flag.Value.Set(format) == nil { // the first that the command has
			break
		}
	}
	return nil
}

func isJSONName(path string) bool { return strings.EqualFold(filepath.Ext(path), ".json") }

// checkOutput refuses a file that output could not write, or that is one of the command's inputs.
func checkOutput(path string, inputs ...string) error {
	if path == "" || path == "-" {
		return nil
	}
	if slices.ContainsFunc(inputs, func(input string) bool { return catalogdir.SameFile(path, input) }) {
		return fmt.Errorf("-o would write over %s, which this command reads; name another file", path)
	}
	return atomicfile.Check(path)
}

// output writes a result to the file that -o named, or to stdout.
func (a *app) output(path string, data []byte) error {
	if path == "" || path == "-" {
		_, err := a.Out().Write(data)
		return err
	}
	return atomicfile.Write(path, data, 0o644)
}

// choice is a flag that takes one of a few words.
type choice struct {
	value   *string
	allowed []string
}

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return "string" }

func (c choice) Set(s string) error {
	s = strings.ToLower(s)
	if !slices.Contains(c.allowed, s) {
		return errors.New("use one of: " + strings.Join(c.allowed, ", "))
	}
	*c.value = s
	return nil
}

// formatFlag adds --format. The first of the formats is the default.
func formatFlag(cmd *cobra.Command, value *string, formats ...string) {
	*value = formats[0]
	cmd.Flags().VarP(choice{value, formats}, "format", "t", "output format: "+strings.Join(formats, ", "))
	completeWords(cmd, "format", formats)
}
