package audit

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	cdx "github.com/CycloneDX/cyclonedx-go"
	"github.com/package-url/packageurl-go"

	"github.com/aicr-toolkit/aicr/pkg/bom"
	"github.com/aicr-toolkit/aicr/pkg/internal/catalog/imagelock"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/imageref"
)

// ErrNoBOM means that a file is of another kind.
var ErrNoBOM = errors.New("not a BOM")

// ParseBOM reads the images of CycloneDX or SPDX in JSON, or of a list with one
// on each line. Of what "aicr bom" wrote it also reads what only that states.
func ParseBOM(name string, data []byte) (*bom.BOM, error) {
	var kind struct{ BOMFormat, SPDXVersion string }
	isJSON := json.Unmarshal(data, &kind) == nil
	var items []item
	var err error
	switch {
	case isJSON && kind.BOMFormat == "CycloneDX":
		items, err = fromCycloneDX(data)
	case isJSON && kind.SPDXVersion != "":
		items, err = fromSPDX(data)
	default:
		items, err = fromList(data)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}

	b := &bom.BOM{Name: name}
	b.Observed = slices.ContainsFunc(items, func(it item) bool { return it.facts["state"]+it.facts["pods"] != "" })
	component := func(name string) *bom.Component {
		i := slices.IndexFunc(b.Components, func(c bom.Component) bool { return c.Name == name })
		if i < 0 {
			i, b.Components = len(b.Components), append(b.Components, bom.Component{Name: name})
		}
		return &b.Components[i]
	}
	for _, it := range items {
		if it.facts["images-from"] == imagelock.Unknown {
			component(it.name).From = imagelock.Unknown
		}
		if it.container || strings.HasPrefix(it.purl, "pkg:oci/") || strings.HasPrefix(it.purl, "pkg:docker/") {
			c := component(it.facts["component"])
			c.Images = append(c.Images, it.image())
		}
	}
	return b, nil
}

// item is a component of CycloneDX or a package of SPDX.
type item struct {
	container           bool
	name, version, purl string
	facts               map[string]string // our properties, without "aicr:"
}

func (it item) image() bom.Image {
	ref := it.ref()
	image := bom.Image{Ref: cmp.Or(it.facts["image"], ref.String()), Digest: ref.Digest, State: bom.State(it.facts["state"]), CopyOf: it.facts["copy-of"]}
	image.Incomplete = it.facts["incomplete"] != "" || ref.Tag+ref.Digest == ""
	if it.facts["pods"] != "" {
		image.Running = []bom.Build{{Digest: ref.Digest}}
	}
	return image
}

func (it item) ref() imageref.Ref {
	ref, version := imageref.Parse(it.name), it.version
	if purl, err := packageurl.FromString(it.purl); err == nil && (purl.Type == "oci" || purl.Type == "docker") {
		qualifiers := purl.Qualifiers.Map()
		name, at := path.Join(purl.Namespace, purl.Name), strings.TrimPrefix(qualifiers["repository_url"], "https://")
		switch {
		case strings.HasSuffix(at, "/"+name):
			ref = imageref.Parse(at)
		case at != "" || purl.Type == "docker":
			ref = imageref.Parse(path.Join(at, name))
		}
		ref.Tag, version = cmp.Or(qualifiers["tag"], ref.Tag), cmp.Or(purl.Version, version)
	}
	if strings.Contains(version, ":") {
		ref.Digest = version
	} else {
		ref.Tag = cmp.Or(ref.Tag, version)
	}
	return ref
}

func fromCycloneDX(data []byte) ([]item, error) {
	var doc struct {
		Metadata   struct{ Component *cdx.Component }
		Components []cdx.Component
	}
	if err := json.Unmarshal(data, &doc); err != nil {
		return nil, err
	}
	var items []item
	var walk func([]cdx.Component)
	walk = func(components []cdx.Component) {
		for _, c := range components {
			it := item{container: c.Type == cdx.ComponentTypeContainer, name: c.Name, version: c.Version, purl: c.PackageURL, facts: map[string]string{}}
			for _, p := range *cmp.Or(c.Properties, &[]cdx.Property{}) {
				it.note(p.Name, p.Value)
			}
			items = append(items, it)
			walk(*cmp.Or(c.Components, &[]cdx.Component{}))
		}
	}
	if doc.Metadata.Component != nil {
		walk([]cdx.Component{*doc.Metadata.Component})
	}
	walk(doc.Components)
	return items, nil
}

func (it item) note(name, value string) {
	if fact, ours := strings.CutPrefix(name, "aicr:"); ours {
		it.facts[fact] = value
	}
}

func fromSPDX(data []byte) ([]item, error) {
	var doc struct {
		Packages []struct {
			Name, VersionInfo, PrimaryPackagePurpose, Comment string
			ExternalRefs                                      []struct{ ReferenceType, ReferenceLocator string }
		}
	}
	if err := json.Unmarshal(data, &doc); err != nil {
		return nil, err
	}
	var items []item
	for _, p := range doc.Packages {
		it := item{container: p.PrimaryPackagePurpose == "CONTAINER", name: p.Name, version: p.VersionInfo, facts: map[string]string{}}
		for _, ref := range p.ExternalRefs {
			if ref.ReferenceType == "purl" {
				it.purl = ref.ReferenceLocator
			}
		}
		for line := range strings.SplitSeq(p.Comment, "\n") {
			name, value, _ := strings.Cut(line, "=")
			it.note(name, value)
		}
		items = append(items, it)
	}
	return items, nil
}

// fromList takes a file for a list if its first line is an image with a tag or a digest.
func fromList(data []byte) ([]item, error) {
	var items []item
	for n, line := range strings.Split(strings.TrimPrefix(string(data), "\ufeff"), "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		ref := imageref.Parse(line)
		switch {
		case ref.Valid() && (ref.Tag+ref.Digest != "" || len(items) > 0):
			items = append(items, item{container: true, name: line})
		case len(items) == 0:
			return nil, ErrNoBOM
		default:
			return nil, fmt.Errorf("line %d is no image such as quay.io/org/app:1.0; a list has one on each line", n+1)
		}
	}
	if len(items) == 0 {
		return nil, ErrNoBOM
	}
	return items, nil
}
