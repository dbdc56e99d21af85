// Command clidoc writes what follows from the commands and from the checks'
// definitions. With -check it only says which of those files are stale. Run it
// from the top of the checkout.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
)

func main() {
	check := flag.Bool("check", false, "fail if a file is stale, and write nothing")
	flag.Parse()
	if err := run(*check); err != nil {
		fmt.Fprintln(os.Stderr, "clidoc:", err)
		os.Exit(1)
	}
}

func run(check bool) error {
	schema, err := withCheckNames("docs/schemas/overlay.schema.json")
	if err != nil {
		return err
	}
	rules, err := chartRules()
	if err != nil {
		return err
	}
	var errs []error
	for path, text := range map[string]string{
		"charts/aicr/files/role.yaml":                rules,
		"docs/cli.md":                                commandReference(),
		"docs/check-reference.md":                    checkReference(),
		"docs/schemas/overlay.schema.json":           schema,
		"pkg/internal/vocab/checkname/names.go":      checkNames(),
		"pkg/internal/vocab/constraintname/names.go": constraintNames(),
	} {
		if !check {
			errs = append(errs, os.WriteFile(path, []byte(text), 0o644))
		} else if stored, _ := os.ReadFile(path); string(stored) != text {
			errs = append(errs, errors.New(path+" is stale; run 'make docs'"))
		}
	}
	return errors.Join(errs...)
}
