package recipe

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/nearest"
)

// Catalog is a registry of components, with the overlays and mixins that make
// recipes of them. It is safe for concurrent use.
type Catalog struct {
	layers     stack
	files      *fileIndex
	registry   registry
	platforms  *Platforms // nil unless a layer of the user's has some
	overlays   map[string]*overlay
	mixins     map[string]*overlay
	byCriteria map[key][]*overlay // see withCriteria

	// Leaves share most of their inputs, so each distinct one is worked on once.
	mu     sync.Mutex
	values map[string]values
	merged map[refPair]*componentRef
	built  map[*componentRef]*builtComponent

	encoded sync.Map // of encodedRecipe, by name
	charts  sync.Map // of functions that give a digest, by folder
}

// Leaf is an overlay with a concrete service and accelerator, with or without
// children. Evidence is made for leaves.
type Leaf struct {
	Name     string   `json:"name"`
	File     string   `json:"file"` // from the catalog's root
	Criteria Criteria `json:"criteria"`
	// Profile is NAME=VALUE. An overlay that has a profile is a leaf once for each value.
	Profile string `json:"profile,omitempty"`
}

// Embedded opens the catalog that is built in.
func Embedded() (*Catalog, error) { return open(embeddedLayer()) }

// Open reads the catalog at the root of fsys. Messages put label before its
// files' names. fsys must be safe for concurrent use.
func Open(label string, fsys fs.FS) (*Catalog, error) { return open(layer{label: label, fsys: fsys}) }

// Extend returns a catalog with fsys laid over c. A registry entry replaces the
// one of the same name, and any other file the one at the same path.
func (c *Catalog) Extend(label string, fsys fs.FS) (*Catalog, error) {
	return open(append(slices.Clone(c.layers), layer{label: label, fsys: fsys})...)
}

func open(layers ...layer) (*Catalog, error) {
	c := &Catalog{
		layers: layers, files: &fileIndex{users: map[string]layer{}}, registry: registry{},
		overlays: map[string]*overlay{}, mixins: map[string]*overlay{},
	}
	for i, l := range layers {
		if !l.has(registryFile) && (i == 0 || !l.has(platformsFile)) {
			return nil, fmt.Errorf("%s is no catalog: it has no %s (one that says 'components: []' will do)", l.label, registryFile)
		}
		if err := c.files.add(l); err != nil {
			return nil, err
		}
	}
	if err := c.load(); err != nil {
		return nil, err
	}
	if c.overlays[rootName] == nil {
		return nil, fmt.Errorf("%s has no overlay named %s, which every recipe starts from; add overlays/base.yaml", layers[0].label, rootName)
	}
	c.prepare()
	return c, nil
}

func (c *Catalog) prepare() {
	c.byCriteria = map[key][]*overlay{}
	for _, o := range c.overlays {
		if o.Criteria != nil {
			k := o.criteria.key()
			c.byCriteria[k] = append(c.withCriteria(k), o)
		}
	}
	c.values = map[string]values{}
	c.merged = map[refPair]*componentRef{}
	c.built = map[*componentRef]*builtComponent{}
}

// withCriteria returns the overlays whose criteria are k. byCriteria lacks the
// criteria that only listed overlays have.
func (c *Catalog) withCriteria(k key) []*overlay {
	indexed, found := c.byCriteria[k]
	if found {
		return indexed
	}
	return c.listedFor(k)
}

func isYAML(name string) bool { return path.Ext(name) == ".yaml" || path.Ext(name) == ".yml" }

// load reports each file that does not load, in the order of their names.
func (c *Catalog) load() error {
	listed, err := c.listEmbedded()
	if err != nil {
		return err
	}
	files := make([]loadedFile, 0, len(listed)+len(c.files.users))
	for name := range c.files.users {
		files = append(files, loadedFile{name: name})
	}
	var g errgroup.Group
	g.Go(c.loadRegistry)
	onEveryCore(len(files), func(i int) { files[i].overlay, files[i].fault = c.parseFile(files[i].name) })
	faults := []error{g.Wait(), c.loadPlatforms()}

	for _, o := range listed {
		files = append(files, loadedFile{name: o.path, overlay: o})
	}
	slices.SortFunc(files, func(a, b loadedFile) int { return strings.Compare(a.name, b.name) })
	for _, f := range files {
		if f.overlay != nil {
			f.fault = c.add(f.overlay)
		}
		faults = append(faults, f.fault)
	}
	return errors.Join(faults...)
}

type loadedFile struct {
	name    string
	overlay *overlay
	fault   error
}

func (c *Catalog) loadRegistry() error {
	for _, l := range c.layers {
		if !l.has(registryFile) { // it has only platforms
			continue
		}
		entries, err := readRegistry(l)
		if err != nil {
			return err
		}
		maps.Copy(c.registry, entries)
	}
	return nil
}

// onEveryCore calls parse for each number below n. Parsing all of a catalog is
// most of the time that a command then takes.
func onEveryCore(n int, parse func(i int)) {
	var g sync.WaitGroup
	workers := min(runtime.GOMAXPROCS(0), n)
	for first := range workers {
		g.Go(func() {
			for i := first; i < n; i += workers {
				parse(i)
			}
		})
	}
	g.Wait()
}

// parseFile gives nil for a file that is no overlay and no mixin.
func (c *Catalog) parseFile(name string) (*overlay, error) {
	top, _, _ := strings.Cut(name, "/")
	if !isYAML(name) || slices.Contains([]string{"components", "checks", "probes", registryFile, platformsFile}, top) {
		return nil, nil
	}
	l := c.files.layerOf(name)
	data, err := l.read(name)
	if err != nil {
		return nil, err
	}
	// Other folders hold all sorts of YAML, templates too, so an overlay there must say that it is one.
	elsewhere := top != "overlays" && top != "mixins"
	if elsewhere && !bytes.Contains(data, []byte(kindOverlay[1:])) {
		return nil, nil
	}
	doc, err := parseDocument(l.display(name), data)
	if err != nil || elsewhere && !doc.isOverlay() {
		return nil, err
	}
	parse := parseOverlay
	if top == "mixins" {
		parse = parseMixin
	}
	o, err := parse(doc)
	if err != nil {
		return nil, err
	}
	o.path, o.namedAt = name, doc.at("metadata", "name")
	c.checkFiles(o)
	return o, nil
}

func (c *Catalog) add(o *overlay) error {
	into := c.overlays
	if strings.HasPrefix(o.path, "mixins/") {
		into = c.mixins
	}
	first := into[o.name]
	if first != nil {
		return o.whole().namedAt.errorf("the name %q is already that of %s; rename one", o.name, first.whole().spec.file)
	}
	into[o.name] = o
	return nil
}

// Leaves returns the catalog's leaves by their overlays' names. A profile's default has the
// overlay's name, and each other value that name with -PROFILE-VALUE, in lower case.
func (c *Catalog) Leaves() []Leaf {
	var leaves []Leaf
	for _, o := range wholeByName(c.overlays) {
		if o.isLeaf() {
			leaves = append(leaves, c.leavesOf(o)...)
		}
	}
	return leaves
}

func wholeByName(overlays map[string]*overlay) []*overlay {
	sorted := slices.SortedFunc(maps.Values(overlays), func(a, b *overlay) int { return strings.Compare(a.name, b.name) })
	onEveryCore(len(sorted), func(i int) { sorted[i] = sorted[i].whole() })
	return sorted
}

// FS returns the catalog's files.
func (c *Catalog) FS() fs.FS { return c.layers }

// unknown words a reference to a name that is not among known.
func unknown[T any](what, name string, known map[string]T) string {
	near := nearest.Name(name, slices.Sorted(maps.Keys(known)))
	if near != "" {
		return fmt.Sprintf("unknown %s %q; did you mean %q?", what, name, near)
	}
	return fmt.Sprintf("unknown %s %q; add it, or correct the name", what, name)
}
