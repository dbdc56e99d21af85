package recipe

import (
	"io/fs"
	"path"
	"strings"
	"sync"

	"github.com/aicr-toolkit/aicr/pkg/internal/catalog/skim"
	"github.com/aicr-toolkit/aicr/recipes"
)

// A user's catalog is parsed whole, so that each of its faults is reported. The
// embedded one has none, as its tests show, so opening it only skims its files,
// and a query parses the few overlays and registry entries that it uses.

func embeddedLayer() layer {
	return layer{label: "embedded:recipes", fsys: recipes.FS(), embedded: true}
}

// skimOverlay returns an overlay or a mixin of the embedded catalog with only
// its name, path and criteria. It gives nil for any other file, and for one
// whose name or criteria take a parser to read.
func (c *Catalog) skimOverlay(name string) *overlay {
	l := c.files[name]
	folder, _, _ := strings.Cut(name, "/")
	if !l.embedded || !isYAML(name) || folder != "overlays" && folder != "mixins" {
		return nil
	}
	data, err := fs.ReadFile(l.fsys, name)
	if err != nil {
		return nil
	}
	text := string(data)
	metadata, _ := skim.Block(text, "metadata:")
	o := &overlay{name: skim.Value(metadata, "name"), path: name}
	if o.name+".yaml" != path.Base(name) {
		return nil
	}
	if strings.Contains(text, "criteria") {
		o.Criteria = skimCriteria(text)
		if o.Criteria == nil {
			return nil
		}
		o.criteria = o.Criteria.normal()
	}
	o.parse = sync.OnceValue(func() *overlay {
		parsed, err := c.parseFile(name)
		if err != nil {
			return o.failed(l.display(name), err)
		}
		return parsed
	})
	return o
}

func skimCriteria(text string) *Criteria {
	block, found := skim.Block(text, "  criteria:")
	if !found || strings.Contains(block, "nodes") {
		return nil
	}
	return &Criteria{
		Service: skim.Value(block, "service"), Accelerator: skim.Value(block, "accelerator"), OS: skim.Value(block, "os"),
		Intent: skim.Value(block, "intent"), Platform: skim.Value(block, "platform"),
	}
}

// skimRegistry lists the embedded registry's components.
func skimRegistry(l layer) (registry, error) {
	data, err := fs.ReadFile(l.fsys, registryFile)
	if err != nil {
		return nil, l.failed(registryFile, err)
	}
	file := l.display(registryFile)
	entries := registry{}
	for _, item := range skim.Items(string(data), "components:") {
		entries[skim.Value(item.Text, "name")] = listing{
			text:  item.Text,
			entry: sync.OnceValue(func() *registryEntry { return parseItem(file, item) }),
		}
	}
	return entries, nil
}

func parseItem(file string, item skim.Item) *registryEntry {
	node, err := item.Parse(file)
	if err != nil {
		return &registryEntry{embedded: true, fault: err}
	}
	entry, err := parseEntry(file, node)
	if err != nil {
		return &registryEntry{embedded: true, fault: err}
	}
	entry.embedded = true
	return entry
}
