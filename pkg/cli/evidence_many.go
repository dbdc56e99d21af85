package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/deliver"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// someInputs is cobra.MinimumNArgs(1) with a message that says what is wanted.
func someInputs(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return fmt.Errorf("give one %s, or several; see '%s --help'", what, cmd.CommandPath())
		}
		return nil
	}
}

// fatalError is one that every further input would meet too, such as a wrong password.
type fatalError struct{ error }

func (e fatalError) Unwrap() error { return e.error }

// eachInput goes on past an input that fails, and then exits as the first such would alone.
func (a *app) eachInput(ctx context.Context, inputs []string, do func(input string) error) error {
	if len(inputs) == 1 {
		return do(inputs[0])
	}
	var failures []error
	tried := 0
	for _, input := range inputs {
		if ctx.Err() != nil {
			return exit(exitNoVerdict, fmt.Errorf("interrupted before %s", input))
		}
		if filepath.Base(input) == "policy.yaml" { // evidence/*.yaml has it
			continue
		}
		tried++
		a.Notef("%s:", input)
		err := do(input)
		if _, fatal := errors.AsType[fatalError](err); fatal {
			return err
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", input, err))
		}
	}
	if len(failures) == 0 {
		return nil
	}
	code := exitUsage
	if coded, ok := errors.AsType[*exitError](failures[0]); ok {
		code = coded.code
	}
	return exit(code, fmt.Errorf("%d of %d failed, and the others are done:\n%w", len(failures), tried, errors.Join(failures...)))
}

// choiceFlags say which of a pointer's bundles a command works on.
type choiceFlags struct {
	catalog        catalogFlags
	policy, recipe string
	cluster        string
}

func (f *choiceFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.policy, "policy", "", "take only evidence that this policy `FILE` trusts")
	f.catalog.recipeFlag(cmd, &f.recipe)
	clusterFlag(cmd, &f.cluster)
	f.catalog.register(cmd)
}

func (f *choiceFlags) namesCatalog() bool { return f.catalog.catalog != "" || f.catalog.data != "" }

func (f *choiceFlags) given() bool {
	return f.policy != "" || f.recipe != "" || f.cluster != "" || f.namesCatalog()
}

// verifier has what is the same for every input.
func (f *choiceFlags) verifier(transport transportFlags) (evidence.Verifier, error) {
	v := transport.verifier(nil, nil)
	v.Cluster = f.cluster
	var err error
	if f.policy != "" {
		v.Policy, err = readPolicy(f.policy)
	}
	if f.recipe != "" && err == nil {
		v.Recipe, err = f.catalog.recipe(f.recipe)
	}
	return v, err
}

// heldTo completes the verifier for one input: a catalog without -r holds each pointer to the recipe that it names.
func (f *choiceFlags) heldTo(v evidence.Verifier, input string) (evidence.Verifier, error) {
	if v.Recipe != nil || !f.namesCatalog() || !isFile(input) || isArchive(input) {
		return v, nil
	}
	pointer, err := deliver.ReadPointer(input)
	if pointer != nil {
		v.Recipe, err = f.recipeOf(pointer, input)
	}
	return v, err
}

// recipeOf goes by the file's name if the leaf that the pointer names was renamed.
func (f *choiceFlags) recipeOf(pointer *evidence.Pointer, file string) (*recipe.Recipe, error) {
	r, err := f.catalog.recipe(pointer.Recipe)
	if err == nil {
		return r, nil
	}
	r, _ = f.catalog.recipe(deliver.NameOf(file))
	if r == nil {
		return nil, err
	}
	return r, nil
}
