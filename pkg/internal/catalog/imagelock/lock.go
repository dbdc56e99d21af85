// Package imagelock reads and writes images.lock.yaml, which says what images
// each pinned chart and each manifest of a catalog names.
package imagelock

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// File is the lock's name in a catalog.
const File = "images.lock.yaml"

const (
	kind          = "ImageLock"
	schemaVersion = 1
	header        = "# Written by `aicr-bom lock`, which keeps declared entries as you edit them.\n"
)

// How an entry got its images.
const (
	Rendered = "rendered" // from the chart, with the values of a leaf
	Declared = "declared" // written down for a chart and version, whatever the values
	Unknown  = "unknown"
)

// What an image is for, from the surest to run to the least.
const (
	Pod      = "pod"
	Operand  = "operand"
	OnDemand = "on-demand" // an operand that a healthy cluster need not run
	Hook     = "hook"
	Disabled = "disabled"
)

var uses = []string{Pod, Operand, OnDemand, Hook, Disabled}

// Lock is the content of the file.
type Lock struct {
	Kind          string  `yaml:"kind"`
	SchemaVersion int     `yaml:"schemaVersion"`
	Entries       []Entry `yaml:"entries"`
}

// Key is all that decides what a chart or a manifest renders to. An entry that
// was not rendered has only Chart and Version.
type Key struct {
	Chart    string `yaml:"chart,omitempty"`
	Version  string `yaml:"version,omitempty"`
	Source   string `yaml:"source,omitempty"`
	Manifest string `yaml:"manifest,omitempty"`
	Text     string `yaml:"text,omitempty"`   // a hash of the manifest
	Values   string `yaml:"values,omitempty"` // a hash of the values
}

// Entry is the images of one chart or manifest.
type Entry struct {
	Key    `yaml:",inline"`
	From   string  `yaml:"from"`
	Images []Image `yaml:"images,omitempty"`
}

// Image is one image of an entry.
type Image struct {
	recipe.Image `yaml:",inline"`
	// SetBy is a dotted path into the values. In a declared entry, that block's
	// `enabled` and `version` still switch the image and set its tag.
	SetBy string `yaml:"setBy,omitempty"`
}

// ChartKey is the key of a component's chart. It is false where it has none.
func ChartKey(c *recipe.Component) (Key, bool) {
	if c.Source == "" || strings.EqualFold(c.Type, "kustomize") {
		return Key{}, false
	}
	return Key{Chart: c.Chart, Version: c.Version, Source: c.Source, Values: hash(c.Values)}, true
}

// ManifestKey is the key of one of a component's own manifests.
func ManifestKey(c *recipe.Component, m recipe.Manifest) Key {
	key := Key{Manifest: m.Path, Text: hash(m.Text)}
	if strings.Contains(m.Text, "Values") {
		key.Values = hash(c.Values)
	}
	return key
}

// hash is short, since it only tells a catalog's few variants apart.
func hash(v any) string {
	data, _ := json.Marshal(v) // a recipe holds only what JSON can
	if string(data) == "null" {
		data = []byte("{}")
	}
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}

// Pin is the key of an entry that serves any values.
func (k Key) Pin() Key { return Key{Chart: k.Chart, Version: k.Version} }

func (k Key) String() string {
	if k.Manifest != "" {
		return k.Manifest
	}
	return strings.TrimSpace(k.Chart + " " + k.Version)
}

// Find returns the entry that was rendered for key, else the one for its chart
// and version, else nil.
func (l *Lock) Find(key Key) *Entry {
	for _, want := range []Key{key, key.Pin()} {
		if i := slices.IndexFunc(l.Entries, func(e Entry) bool { return e.Key == want }); i >= 0 {
			return &l.Entries[i]
		}
	}
	return nil
}

// Parse reads a lock.
func Parse(file string, data []byte) (*Lock, error) {
	root, err := yamldoc.Parse(file, data)
	if err != nil {
		return nil, err
	}
	if got := yamldoc.Text(root, "kind"); got != kind {
		return nil, yamldoc.Errorf(file, root.Line, "kind is %q, not %s; remove the file and run 'aicr-bom lock'", got, kind)
	}
	if got := yamldoc.Text(root, "schemaVersion"); got != fmt.Sprint(schemaVersion) {
		return nil, yamldoc.Errorf(file, root.Line, "schemaVersion is %q, and this build reads %d; use a newer one", got, schemaVersion)
	}
	var l Lock
	if err := yamldoc.DecodeStrict(file, root, &l); err != nil {
		return nil, err
	}
	seen := map[Key]bool{}
	for i, e := range l.Entries {
		err := e.check()
		if seen[e.Key] {
			err = errors.New("it is listed twice; keep one entry")
		}
		seen[e.Key] = true
		if err != nil {
			return nil, yamldoc.Errorf(file, yamldoc.Get(root, "entries").Content[i].Line, "%s: %v", e.Key, err)
		}
	}
	return &l, nil
}

func (e Entry) check() error {
	switch {
	case e.Chart == "" && e.Manifest == "":
		return errors.New("an entry needs a chart or a manifest")
	case e.From != Rendered && e.From != Declared && e.From != Unknown:
		return fmt.Errorf("from is %q; write rendered, declared or unknown", e.From)
	case e.From != Rendered && e.Key != e.Pin():
		return fmt.Errorf("an entry that is %s goes by chart and version alone; remove its other keys", e.From)
	}
	for _, image := range e.Images {
		if image.Ref == "" || strings.ContainsAny(image.Ref, " \t\r\n") {
			return fmt.Errorf("%q is not an image reference", image.Ref)
		}
		if !slices.Contains(uses, image.Use) {
			return fmt.Errorf("the use of %s is %q; write one of %s", image.Ref, image.Use, strings.Join(uses, ", "))
		}
	}
	return nil
}

// Marshal writes the lock in a fixed order, an image a line.
func (l *Lock) Marshal() ([]byte, error) {
	sorted := Lock{Kind: kind, SchemaVersion: schemaVersion, Entries: slices.Clone(l.Entries)}
	slices.SortFunc(sorted.Entries, func(a, b Entry) int {
		return cmp.Or(cmp.Compare(a.Manifest, b.Manifest), cmp.Compare(a.Chart, b.Chart), cmp.Compare(a.Version, b.Version),
			cmp.Compare(a.Source, b.Source), cmp.Compare(a.Text, b.Text), cmp.Compare(a.Values, b.Values))
	})
	var root yaml.Node
	if err := root.Encode(sorted); err != nil {
		return nil, err
	}
	for _, entry := range yamldoc.Get(&root, "entries").Content {
		if images := yamldoc.Get(entry, "images"); images != nil {
			for _, image := range images.Content {
				image.Style = yaml.FlowStyle
			}
		}
	}
	data, err := yamldoc.Marshal(&root)
	return append([]byte(header), data...), err
}

// Merge sorts images and keeps each reference once, with its surest use.
func Merge(images []recipe.Image) []recipe.Image {
	slices.SortStableFunc(images, func(a, b recipe.Image) int {
		return cmp.Or(cmp.Compare(a.Ref, b.Ref), slices.Index(uses, a.Use)-slices.Index(uses, b.Use))
	})
	return slices.CompactFunc(images, func(a, b recipe.Image) bool { return a.Ref == b.Ref })
}

// DigestOf is the digest that the lock has for a reference, or "".
func (l *Lock) DigestOf(ref string) string {
	for _, e := range l.Entries {
		for _, image := range e.Images {
			if image.Ref == ref && image.Digest != "" {
				return image.Digest
			}
		}
	}
	return ""
}

// Differences names the charts and manifests whose entries differ between two locks.
func (l *Lock) Differences(other *Lock) []string {
	names := slices.Concat(l.notIn(other), other.notIn(l))
	slices.Sort(names)
	return slices.Compact(names)
}

func (l *Lock) notIn(other *Lock) []string {
	var names []string
	for _, e := range l.Entries {
		twin := other.Find(e.Key)
		if twin == nil || twin.From != e.From || !slices.Equal(twin.Images, e.Images) {
			names = append(names, e.String())
		}
	}
	return names
}
