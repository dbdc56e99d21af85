package recipe

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-toolkit/aicr/pkg/internal/catalog/skim"
	"github.com/aicr-toolkit/aicr/recipes"
)

// A user's catalog is parsed whole, so that each of its faults is reported. The
// embedded one has none, as its tests show, so a query parses only the overlays
// and the registry entries that it uses. It finds them by name: an embedded
// overlay is named after its criteria, and its file after the overlay.

// namedFreely are the embedded overlays that are not named after their
// criteria. Every command has to parse them.
var namedFreely = []string{"monitoring-hpa"}

// names are those that an embedded overlay with these criteria can have.
func (k key) names() []string {
	name := k.name()
	return []string{name, name + "-any"}
}

func embeddedLayer() layer {
	return layer{label: "embedded:recipes", fsys: recipes.FS(), embedded: true}
}

// listEmbedded returns the embedded overlays and mixins that no other layer replaces.
func (c *Catalog) listEmbedded() ([]*overlay, error) {
	l := c.files.embedded
	if l == nil {
		return nil, nil
	}
	var listed []*overlay
	for _, folder := range []string{"mixins", "overlays"} {
		entries, err := fs.ReadDir(l.fsys, folder)
		if err != nil {
			return nil, l.failed(folder, err)
		}
		for _, entry := range entries {
			file := folder + "/" + entry.Name()
			_, replaced := c.files.users[file]
			if replaced || !isYAML(file) {
				continue
			}
			name := strings.TrimSuffix(entry.Name(), path.Ext(file))
			o := &overlay{name: name, path: file, parse: sync.OnceValue(func() *overlay { return c.parseListed(name, file) })}
			if slices.Contains(namedFreely, name) {
				o = o.whole()
			}
			listed = append(listed, o)
		}
	}
	return listed, nil
}

// parseListed gives a file that does not load as an overlay that has only a fault.
func (c *Catalog) parseListed(name, file string) *overlay {
	o, err := c.parseFile(file)
	if err == nil {
		err = checkListedName(o, name)
	}
	if err != nil {
		spec := document{c.files.embedded.display(file), &yaml.Node{}}
		return &overlay{name: name, path: file, spec: spec, fault: err, unreadable: true}
	}
	return o
}

func checkListedName(o *overlay, listed string) error {
	if o.name != listed {
		return o.namedAt.errorf("an embedded file is found by its overlay's name; call it %s.yaml", o.name)
	}
	names := o.criteria.key().names()
	if o.Criteria != nil && !slices.Contains(names, o.name) && !slices.Contains(namedFreely, o.name) {
		return o.namedAt.errorf("an embedded overlay is found by its criteria; call it %s, or add it to namedFreely in pkg/recipe", names[0])
	}
	return nil
}

// listedFor parses the embedded overlays that are named after k.
func (c *Catalog) listedFor(k key) []*overlay {
	var found []*overlay
	for _, name := range k.names() {
		listed := c.overlays[name]
		if listed == nil || listed.parse == nil {
			continue
		}
		o := listed.whole()
		if o.unreadable || o.Criteria != nil && o.criteria.key() == k {
			found = append(found, o)
		}
	}
	return found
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
		entries[item.Value("name")] = listing{
			skimmed: true,
			imageRules: skim.Field(item.Text, "    imageTags:") + skim.Field(item.Text, "    onDemandImages:") +
				skim.Field(item.Text, "    imagesUnlessFalse:"),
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
