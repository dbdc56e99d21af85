package cli

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/bom"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/jsondoc"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/nearest"
	"github.com/aicr-toolkit/aicr/pkg/internal/render/install"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

func (a *app) addRecipeCommands(root, evidence *cobra.Command) {
	resolve := a.recipeCommand()
	resolve.AddCommand(a.recipeListCommand(), a.recipeLintCommand(), a.recipeDiffCommand(), a.recipeInitCommand())
	criteria := group("criteria", "List the criteria that the catalog serves", "  aicr criteria list")
	criteria.AddCommand(a.recipeListCommand())
	root.AddCommand(resolve, criteria, a.queryCommand())
	evidence.AddCommand(a.digestCommand(), a.gateCommand(), a.evidenceListCommand())
}

type recipeOptions struct {
	catalog                                   catalogFlags
	query                                     recipe.Criteria
	name, snapshot, format, output, valuesDir string
}

func (a *app) recipeCommand() *cobra.Command {
	var o recipeOptions
	cmd := &cobra.Command{
		Use:   "recipe",
		Short: "Resolve a recipe; write, list, lint and compare recipes",
		Long: `Resolve the catalog's overlays for a kind of cluster, and print the recipe: its
components with their pins and effective values, its constraints and its checks.`,
		Example: `  aicr recipe --service oke --accelerator a100 --os ubuntu --intent training
  aicr recipe -s snapshot.yaml --intent training -o recipe.yaml
  aicr recipe -r b200-gke-cos-training --values-dir install`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return nil
			}
			near := nearest.Name(args[0], []string{"list", "lint", "diff", "init"})
			if near != "" {
				return errors.New("unknown command " + args[0] + "; did you mean " + near + "?")
			}
			return errors.New("unknown command " + args[0] + "; to name a recipe, use -r")
		},
		RunE: func(*cobra.Command, []string) error { return a.runRecipe(&o) },
	}
	o.register(cmd)
	cmd.Flags().StringVar(&o.valuesDir, "values-dir", "", "write each component's values, and the commands that install them, to `DIR`")
	_ = cmd.MarkFlagDirname("values-dir")
	return cmd
}

// register adds the flags that say which recipe, and where to write.
func (o *recipeOptions) register(cmd *cobra.Command) {
	o.catalog.register(cmd)
	o.catalog.nameFlags(cmd, &o.name)
	o.catalog.criteriaFlags(cmd, &o.query)
	flags := cmd.Flags()
	flags.IntVar(&o.query.Nodes, "nodes", 0, "the number of GPU nodes, for a catalog that has overlays by size")
	flags.StringVarP(&o.snapshot, "snapshot", "s", "", "take the service, accelerator and OS from the snapshot `FILE`")
	outputFlag(cmd, &o.output)
	formatFlag(cmd, &o.format, "yaml", "json")
}

// criterion is one of the criteria that are words.
type criterion struct {
	flag, usage string
	value       *string
}

func criteriaOf(c *recipe.Criteria) []criterion {
	return []criterion{
		{"service", "the Kubernetes service, such as eks", &c.Service},
		{"accelerator", "the GPU, such as h100", &c.Accelerator},
		{"os", "the GPU nodes' operating system, such as ubuntu", &c.OS},
		{"intent", "training or inference", &c.Intent},
		{"platform", "the platform on top, such as kubeflow", &c.Platform},
	}
}

// criteriaFlags adds a flag for each criterion. The shell is offered the values
// that go with the flags typed so far.
func (f *catalogFlags) criteriaFlags(cmd *cobra.Command, query *recipe.Criteria) {
	for i, c := range criteriaOf(query) {
		cmd.Flags().StringVar(c.value, c.flag, "", c.usage)
		_ = cmd.RegisterFlagCompletionFunc(c.flag, func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			var words []string
			if catalog, err := f.open(); err == nil {
				for _, leaf := range leavesWith(catalog, *query) {
					word := *criteriaOf(&leaf.Criteria)[i].value
					if word != "" {
						words = append(words, word)
					}
				}
			}
			slices.Sort(words)
			return slices.Compact(words), cobra.ShellCompDirectiveNoFileComp
		})
	}
}

func (a *app) runRecipe(o *recipeOptions) error {
	if err := checkOutput(o.output, o.name, o.snapshot); err != nil {
		return err
	}
	r, err := a.resolveRecipe(o)
	if err != nil {
		return err
	}
	if o.valuesDir != "" {
		script, err := install.Write(o.valuesDir, r, cmp.Or(o.catalog.catalog, o.catalog.around, o.catalog.data))
		if err != nil {
			return err
		}
		a.Notef("Wrote the values of %d components. %s installs them in order.", len(r.Components), script)
	}
	if o.format == "json" {
		return a.outputJSON(o.output, r)
	}
	data, err := r.Marshal()
	if err != nil {
		return err
	}
	return a.output(o.output, data)
}

func (a *app) resolveRecipe(o *recipeOptions) (*recipe.Recipe, error) {
	byCriteria := o.query != recipe.Criteria{} || o.snapshot != ""
	switch {
	case o.name != "" && byCriteria:
		return nil, errors.New("-r names the whole recipe; leave out the criteria and -s, or -r")
	case o.name != "":
		return o.catalog.recipe(o.name)
	case !byCriteria:
		return nil, errors.New("say which recipe, with criteria such as --service and --accelerator, with -s or with -r; 'aicr recipe list' shows the catalog's")
	}
	c, err := o.catalog.open()
	if err != nil {
		return nil, err
	}
	var detected recipe.Criteria
	if o.snapshot != "" {
		detected, err = a.detectCriteria(c, o.snapshot, &o.query)
		if err != nil {
			return nil, err
		}
	}
	r, err := a.resolveDropping(c.WithProfile(o.catalog.profile), o.query, detected)
	if err != nil {
		return nil, err
	}
	return r, bom.Attach(r, c)
}

// detectCriteria fills from a snapshot the criteria that the query does not
// state, and returns those.
func (a *app) detectCriteria(c *recipe.Catalog, file string, query *recipe.Criteria) (recipe.Criteria, error) {
	s, err := readSnapshot(file)
	if err != nil {
		return recipe.Criteria{}, err
	}
	s.Recognise(c.Platforms())
	f := s.Fingerprint()
	detected := recipe.Criteria{Service: servedName(c, s.Services(f.Service)), Accelerator: f.Accelerator, OS: f.OS}
	for i, seen := range criteriaOf(&detected)[:3] {
		switch stated := criteriaOf(query)[i].value; {
		case *stated != "":
			if *seen.value != "" && !strings.EqualFold(*stated, *seen.value) {
				a.Notef("Using --%s %s, though the snapshot shows %s.", seen.flag, *stated, *seen.value)
			}
			*seen.value = ""
		case *seen.value == "":
			a.Notef("The snapshot shows no single %s; state one with --%[1]s.", seen.flag)
		default:
			*stated = *seen.value
		}
	}
	return detected, nil
}

// servedName is the first of a service's names that has a leaf, such as generic for k3s.
func servedName(c *recipe.Catalog, names []string) string {
	for _, name := range names {
		if len(names) > 1 && len(leavesWith(c, recipe.Criteria{Service: name})) > 0 {
			return name
		}
	}
	return names[0]
}

// resolveDropping leaves out the detected criteria that no overlay serves. A
// stated one that none serves stays an error.
func (a *app) resolveDropping(c recipe.Profiled, query, detected recipe.Criteria) (*recipe.Recipe, error) {
	r, err := c.Resolve(query)
	fault, ok := errors.AsType[*recipe.UnservedError](err)
	if !ok {
		return r, err
	}
	for i, unserved := range criteriaOf(&fault.Unserved) {
		if *unserved.value != "" && *criteriaOf(&detected)[i].value != "" {
			*criteriaOf(&query)[i].value = ""
		}
	}
	r, again := c.Resolve(query)
	if _, unserved := errors.AsType[*recipe.UnservedError](again); unserved {
		return nil, err
	}
	if again != nil {
		return nil, again
	}
	a.Notef("Left out the snapshot's %s: no overlay serves that with these criteria.", fault.Unserved)
	return r, nil
}

func (a *app) outputJSON(path string, v any) error {
	data, err := jsondoc.Indented(v)
	if err != nil {
		return err
	}
	return a.output(path, data)
}
