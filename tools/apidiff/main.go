// Apidiff compares the public Go packages of the working tree with those of
// each release in releases.txt. It exits 1 if a change would break a program
// that was written against one of them. Run it in the repository's root.
package main

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"
)

//go:embed releases.txt
var releases string

func main() {
	if err := check(".", commitsIn(releases)); err != nil {
		fmt.Fprintln(os.Stderr, "apidiff:", err)
		os.Exit(1)
	}
}

func commitsIn(list string) []string {
	var commits []string
	for line := range strings.Lines(list) {
		line, _, _ = strings.Cut(line, "#")
		commits = append(commits, strings.Fields(line)...)
	}
	return commits
}

func check(repository string, commits []string) error {
	current, err := loadAPI(repository)
	if err != nil {
		return err
	}
	var faults []error
	for _, commit := range commits {
		released, err := releasedAPI(repository, commit)
		if err != nil {
			return err
		}
		breaks := incompatible(released, current)
		if len(breaks) > 0 {
			faults = append(faults, fmt.Errorf("these changes break programs written against release %.7s; "+
				"keep what it had, and add the new beside it:\n  %s", commit, strings.Join(breaks, "\n  ")))
		}
	}
	return errors.Join(faults...)
}

func incompatible(released, current *apidiff.Module) []string {
	var breaks []string
	for _, change := range apidiff.ModuleChanges(released, current).Changes {
		if !change.Compatible {
			breaks = append(breaks, change.Message)
		}
	}
	slices.Sort(breaks)
	return breaks
}

// loadAPI takes the types from the compiler's output, so Go's build cache makes a second run quick.
func loadAPI(dir string) (*apidiff.Module, error) {
	config := &packages.Config{Dir: dir, Mode: packages.NeedName | packages.NeedModule | packages.NeedTypes}
	loaded, err := packages.Load(config, "./pkg/...", "./recipes/...")
	if err != nil {
		return nil, err
	}
	api := &apidiff.Module{}
	for _, p := range loaded {
		if len(p.Errors) > 0 {
			return nil, fmt.Errorf("%s does not build: %w", p.PkgPath, p.Errors[0])
		}
		if !slices.Contains(strings.Split(p.PkgPath, "/"), "internal") {
			api.Path, api.Packages = p.Module.Path, append(api.Packages, p.Types)
		}
	}
	if len(api.Packages) == 0 {
		return nil, errors.New("there are no public packages here; run it in the repository's root")
	}
	return api, nil
}
