package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/safetext"
	"github.com/aicr-toolkit/aicr/pkg/internal/render/query"
)

func (a *app) queryCommand() *cobra.Command {
	var o recipeOptions
	var selector string
	cmd := &cobra.Command{
		Use:   "query --selector PATH",
		Short: "Print one part of a recipe",
		Long: `Resolve a recipe as 'aicr recipe' does, and print the part at a path. Components
go by their names. A single value is printed bare, and anything else as YAML.`,
		Example: `  aicr query -r a100-oke-training --selector components.gpu-operator.version
  aicr query --service eks --accelerator h100 --intent training \
    --selector components.gpu-operator.values.driver --format json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !cmd.Flags().Changed("selector") {
				return errors.New("say what to print, as in --selector components.gpu-operator.version; --selector '' prints all")
			}
			return a.runQuery(&o, selector)
		},
	}
	o.register(cmd)
	cmd.Flags().StringVar(&selector, "selector", "", "the `PATH` to print: keys, joined by dots")
	return cmd
}

func (a *app) runQuery(o *recipeOptions, selector string) error {
	if err := checkOutput(o.output, o.name, o.snapshot); err != nil {
		return err
	}
	r, err := a.resolveRecipe(o)
	if err != nil {
		return err
	}
	answer, err := query.Select(r, selector)
	if err != nil {
		return err
	}
	write := answer.Text
	if o.format == "json" {
		write = answer.JSON
	}
	data, err := write()
	if err != nil {
		return err
	}
	if (o.output == "" || o.output == "-") && a.OutIsTerminal() {
		data = []byte(safetext.Lines(string(data)))
	}
	return a.output(o.output, data)
}
