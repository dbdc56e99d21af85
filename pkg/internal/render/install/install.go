// Package install writes the files and commands with which a person installs
// what a recipe pins. It runs nothing.
package install

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/atomicfile"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/safetext"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

const scriptName = "install.sh"

// plan is the files to write, by their paths within the folder, and the script.
type plan struct {
	files      map[string][]byte
	script     strings.Builder
	catalogDir string
}

// Write fills dir and returns the script's path. Charts that are folders are
// found from catalogDir.
func Write(dir string, r *recipe.Recipe, catalogDir string) (string, error) {
	root, err := filepath.Abs(catalogDir)
	if err != nil {
		return "", err
	}
	p := &plan{files: map[string][]byte{}, catalogDir: root}
	fmt.Fprintf(&p.script, "#!/bin/sh\n# Installs %s, whose digest is\n# %s,\n"+
		"# into the cluster of the current kubectl context.\nset -eu\ncd \"$(dirname \"$0\")\"\n", r.Metadata.Name, r.Digest())
	for _, name := range r.DeploymentOrder {
		if err := p.add(r.Component(name)); err != nil {
			return "", err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.files)) {
		file := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			return "", fmt.Errorf("cannot write the values to %s: %w", dir, err)
		}
		if err := atomicfile.Write(file, p.files[name], 0o644); err != nil {
			return "", err
		}
	}
	script := filepath.Join(dir, scriptName)
	return script, atomicfile.Write(script, []byte(p.script.String()), 0o755)
}

func (p *plan) add(c *recipe.Component) (err error) {
	p.files[valuesFile(c)], err = yamldoc.Marshal(c.Values)
	if err != nil {
		return err
	}
	p.script.WriteString("\n")
	p.manifests(c, "pre-manifests", c.PreManifests)
	folder, isFolder := strings.CutPrefix(c.Source, "file://")
	switch {
	case c.Source == "":
	case c.Type == "Kustomize":
		target := c.Source + "//" + c.Path
		if c.Tag != "" {
			target += "?ref=" + c.Tag
		}
		p.command([]string{"kubectl", "apply", "--server-side"}, option("--kustomize", target), option("--namespace", c.Namespace))
	case isFolder:
		if !filepath.IsAbs(folder) {
			folder = filepath.Join(p.catalogDir, folder)
		}
		p.helm(c, c.Name, folder, nil)
	case strings.HasPrefix(c.Source, "oci://"):
		p.helm(c, c.Name, strings.TrimSuffix(c.Source, "/")+"/"+c.Chart, option("--version", c.Version))
	default:
		p.helm(c, c.Name, c.Chart, slices.Concat(option("--repo", c.Source), option("--version", c.Version)))
	}
	p.manifests(c, "manifests", c.Manifests)
	return nil
}

// No file or folder may have a component's bare name: Helm 3 takes that for the chart, even with --repo.
func valuesFile(c *recipe.Component) string { return c.Name + ".values.yaml" }

// manifests wraps them in a chart of their own, since they may be templates.
// They share one file, so that writing over an older folder leaves none behind.
func (p *plan) manifests(c *recipe.Component, kind string, manifests []recipe.Manifest) {
	if len(manifests) == 0 {
		return
	}
	var text strings.Builder
	for _, m := range manifests {
		// Written as an action, the separator survives a template that starts with "{{-".
		fmt.Fprintf(&text, "{{\"\\n---\\n\"}}%s\n", m.Text)
	}
	chart := c.Name + "-" + kind
	p.files[path.Join(chart, "Chart.yaml")] = fmt.Appendf(nil, "apiVersion: v2\nname: %s\nversion: 0.1.0\n", chart)
	p.files[path.Join(chart, "templates", "all.yaml")] = []byte(text.String())
	p.helm(c, chart, "./"+chart, nil)
}

func (p *plan) helm(c *recipe.Component, release, chart string, origin []string) {
	p.command(
		[]string{"helm", "upgrade", "--install", release, chart},
		origin,
		[]string{"--namespace", cmp.Or(c.Namespace, c.Name), "--create-namespace"},
		[]string{"--values", valuesFile(c), "--wait", "--timeout", "15m"},
	)
}

func option(name, value string) []string {
	if value == "" {
		return nil
	}
	return []string{name, value}
}

// command writes one command, with each group of words on a line of its own.
func (p *plan) command(groups ...[]string) {
	var lines []string
	for _, words := range groups {
		quoted := make([]string, len(words))
		for i, word := range words {
			quoted[i] = safetext.Shell(word)
		}
		if len(words) > 0 {
			lines = append(lines, strings.Join(quoted, " "))
		}
	}
	p.script.WriteString(strings.Join(lines, " \\\n  ") + "\n")
}
