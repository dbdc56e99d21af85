// Package imagedocs describes the images of a whole catalog, in Markdown and
// as one BOM.
package imagedocs

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/bom"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/safetext"
	"github.com/aicr-toolkit/aicr/pkg/internal/catalog/imagelock"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/imageref"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

const (
	begin = "<!-- BEGIN GENERATED: make bom-docs -->"
	end   = "<!-- END GENERATED -->"
)

// pin is one version of a component, over all the leaves that have it.
type pin struct {
	recipe.Component
	variants []variant
}

// variant is the leaves in which a pin has the same images.
type variant struct {
	refs   []string
	leaves []string
}

// Catalog is the images of a catalog's leaves.
type Catalog struct {
	leaves int
	pins   []*pin
}

// New gathers leaves that have their images attached.
func New(leaves []*recipe.Recipe) *Catalog {
	all := &Catalog{leaves: len(leaves)}
	for _, r := range leaves {
		for _, c := range r.Components {
			i := slices.IndexFunc(all.pins, func(p *pin) bool { return p.Name == c.Name && p.Version == c.Version })
			if i < 0 {
				i, all.pins = len(all.pins), append(all.pins, &pin{Component: c})
			}
			all.pins[i].add(c, r.Metadata.Name)
		}
	}
	slices.SortFunc(all.pins, func(a, b *pin) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Version, b.Version)) })
	return all
}

func (p *pin) add(c recipe.Component, leaf string) {
	p.Images = imagelock.Merge(slices.Concat(p.Images, c.Images))
	if c.ImagesFrom == imagelock.Unknown || p.ImagesFrom == imagelock.Rendered {
		p.ImagesFrom = c.ImagesFrom
	}
	refs := refsOf(c.Images)
	i := slices.IndexFunc(p.variants, func(v variant) bool { return slices.Equal(v.refs, refs) })
	if i < 0 {
		i, p.variants = len(p.variants), append(p.variants, variant{refs: refs})
	}
	p.variants[i].leaves = append(p.variants[i].leaves, leaf)
}

func refsOf(images []recipe.Image) []string {
	var refs []string
	for _, image := range images {
		if image.Use != imagelock.Disabled {
			refs = append(refs, image.Ref)
		}
	}
	return refs
}

// BOM lists every pin with the images that any leaf gives it.
func (c *Catalog) BOM() *bom.BOM {
	union := &recipe.Recipe{Metadata: recipe.Metadata{Name: "catalog"}}
	for _, p := range c.pins {
		union.Components = append(union.Components, p.Component)
	}
	b := bom.New(union, nil)
	b.Digest = "" // the union is no recipe
	return b
}

// Page returns page with its generated part rewritten. An empty page gets a title.
func (c *Catalog) Page(page []byte) ([]byte, error) {
	if len(page) == 0 {
		page = []byte("# Container images\n\n" + begin + "\n" + end + "\n")
	}
	before, rest, _ := bytes.Cut(page, []byte(begin))
	_, after, ok := bytes.Cut(rest, []byte(end))
	if !ok {
		return nil, errors.New("it has no part to rewrite; put these lines where that part goes:\n  " + begin + "\n  " + end)
	}
	var out strings.Builder
	out.WriteString(begin + "\n")
	c.summary(&out)
	c.components(&out)
	c.variants(&out)
	c.images(&out)
	out.WriteString("\n" + end)
	generated := out.String()
	if bytes.Contains(before, []byte("\r\n")) {
		generated = strings.ReplaceAll(generated, "\n", "\r\n")
	}
	return slices.Concat(before, []byte(generated), after), nil
}

func table(out *strings.Builder, heading string, columns ...string) {
	fmt.Fprintf(out, "\n%s\n\n", heading)
	row(out, columns...)
	out.WriteString(strings.Repeat("|---", len(columns)) + "|\n")
}

func row(out *strings.Builder, cells ...string) {
	out.WriteString("| " + strings.Join(cells, " | ") + " |\n")
}

func code(texts ...string) string {
	spans := make([]string, len(texts))
	for i, text := range texts {
		spans[i] = safetext.Markdown(text)
	}
	return strings.Join(spans, "<br>")
}

func (c *Catalog) summary(out *strings.Builder) {
	var refs []string
	origins, registries := map[string]int{}, map[string]int{}
	for _, p := range c.pins {
		refs = append(refs, refsOf(p.Images)...)
		origins[p.ImagesFrom]++
	}
	slices.Sort(refs)
	refs = slices.Compact(refs)
	for _, ref := range refs {
		registries[imageref.Parse(ref).Registry]++
	}
	table(out, "## Summary", "Leaves", "Images", "Registries", "Pins", "Rendered", "Declared", "Unknown")
	fmt.Fprintf(out, "| %d | %d | %d | %d | %d | %d | %d |\n", c.leaves, len(refs), len(registries), len(c.pins),
		origins[imagelock.Rendered], origins[imagelock.Declared], origins[imagelock.Unknown])
	table(out, "## Registries", "Registry", "Images")
	for _, registry := range slices.Sorted(maps.Keys(registries)) {
		row(out, code(registry), fmt.Sprint(registries[registry]))
	}
}

func (c *Catalog) components(out *strings.Builder) {
	table(out, "## Components", "Component", "Version", "Chart", "Leaves", "Images", "Images are")
	for _, p := range c.pins {
		leaves := 0
		for _, v := range p.variants {
			leaves += len(v.leaves)
		}
		chart := "manifests only"
		if p.Source != "" {
			chart = code(p.Chart, p.Source)
		}
		row(out, code(p.Name), code(p.Version), chart, fmt.Sprint(leaves), fmt.Sprint(len(refsOf(p.Images))), p.ImagesFrom)
	}
}

// variants lists where a component's images depend on the leaf.
func (c *Catalog) variants(out *strings.Builder) {
	var rows strings.Builder
	for _, p := range c.pins {
		var all []variant
		for _, other := range c.pins {
			if other.Name == p.Name {
				all = append(all, other.variants...)
			}
		}
		if len(all) == 1 {
			continue
		}
		for _, v := range p.variants {
			own := slices.DeleteFunc(slices.Clone(v.refs), func(ref string) bool {
				return !slices.ContainsFunc(all, func(other variant) bool { return !slices.Contains(other.refs, ref) })
			})
			row(&rows, code(p.Name), code(p.Version), cmp.Or(code(own...), "none"), code(v.leaves...))
		}
	}
	if rows.Len() == 0 {
		out.WriteString("\n## Variants\n\nEach component has the same images in all its leaves.\n")
		return
	}
	table(out, "## Variants", "Component", "Version", "Images that not all its leaves have", "Leaves")
	out.WriteString(rows.String())
}

func (c *Catalog) images(out *strings.Builder) {
	out.WriteString("\n## Images\n")
	for _, p := range c.pins {
		heading := "### " + code(strings.TrimSpace(p.Name+" "+p.Version))
		if len(p.Images) == 0 && p.ImagesFrom == imagelock.Unknown {
			fmt.Fprintf(out, "\n%s\n\nUnknown: the chart has not been rendered.\n", heading)
			continue
		} else if len(p.Images) == 0 {
			fmt.Fprintf(out, "\n%s\n\nNo images.\n", heading)
			continue
		}
		table(out, heading, "Image", "Use")
		for _, image := range p.Images {
			ref, use := image.Ref, image.Use
			if image.Digest != "" {
				ref += "@" + image.Digest
			}
			if image.Incomplete {
				use += ", incomplete"
			}
			row(out, code(ref), use)
		}
	}
}
