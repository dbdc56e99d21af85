package bom

import (
	"bytes"
	"net/url"
	"path"
	"strconv"
	"strings"

	cdx "github.com/CycloneDX/cyclonedx-go"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/imageref"
)

// CycloneDX returns the BOM as CycloneDX 1.6 JSON. It has no time and no serial
// number, so one BOM always gives the same bytes.
func (b *BOM) CycloneDX() ([]byte, error) {
	const root = "recipe"
	components := []cdx.Component{}
	parts := []string{}
	var graph []cdx.Dependency
	for _, c := range b.Components {
		id := c.id()
		parts = append(parts, id)
		components = append(components, cdx.Component{
			BOMRef: id, Type: cdx.ComponentTypeApplication, Name: c.Name, Version: c.Version,
			Properties: properties("chart", c.Chart, "source", c.Source, "images-from", c.From),
		})
		images := []string{}
		for _, a := range c.artifacts() {
			images = append(images, a.id)
			components = append(components, a.cycloneDX(c.Name))
		}
		graph = append(graph, cdx.Dependency{Ref: id, Dependencies: &images})
	}
	doc := cdx.NewBOM()
	// EncodeVersion would set these too, but copies the whole document to do it.
	doc.SpecVersion, doc.JSONSchema = cdx.SpecVersion1_6, "http://cyclonedx.org/schema/bom-1.6.schema.json"
	doc.Metadata = &cdx.Metadata{Component: &cdx.Component{
		BOMRef: root, Type: cdx.ComponentTypePlatform, Name: b.Name,
		Properties: properties("recipe-digest", b.Digest, "observed", strconv.FormatBool(b.Observed)),
	}}
	doc.Components = &components
	doc.Dependencies = new(append([]cdx.Dependency{{Ref: root, Dependencies: &parts}}, graph...))

	var out bytes.Buffer
	err := cdx.NewBOMEncoder(&out, cdx.BOMFileFormatJSON).SetPretty(true).SetEscapeHTML(false).Encode(doc)
	return out.Bytes(), err
}

// artifact is an image at one digest, which is what both formats list.
type artifact struct {
	Image
	id   string
	ref  imageref.Ref
	pods int
}

// id tells apart the pins of one component in a BOM of a whole catalog.
func (c Component) id() string { return strings.TrimSuffix(c.Name+"@"+c.Version, "@") }

func (c Component) artifacts() []artifact {
	var all []artifact
	for _, image := range c.Images {
		builds := image.Running
		if len(builds) == 0 {
			builds = []Build{{Digest: image.Digest}}
		}
		for _, build := range builds {
			a := artifact{Image: image, id: c.id() + "/" + image.Ref, ref: imageref.Parse(image.Ref), pods: build.Pods}
			if build.Digest != "" {
				a.id, a.ref.Digest = a.id+"#"+build.Digest, build.Digest
			}
			all = append(all, a)
		}
	}
	return all
}

// facts are what neither format has a field for, as names and values in turn.
func (a artifact) facts(component string) []string {
	facts := []string{
		"component", component, "image", a.Ref, "registry", a.ref.Registry, "use", a.Use,
		"state", string(a.State), "expected", a.Expected, "expected-digest", a.Digest, "copy-of", a.CopyOf,
	}
	if a.Incomplete {
		facts = append(facts, "incomplete", "true")
	}
	if a.pods > 0 {
		facts = append(facts, "pods", strconv.Itoa(a.pods))
	}
	return facts
}

func (a artifact) cycloneDX(component string) cdx.Component {
	c := cdx.Component{
		BOMRef: a.id, Type: cdx.ComponentTypeContainer, Name: a.ref.Repository(), Version: a.version(),
		PackageURL: a.purl(), Properties: properties(a.facts(component)...),
	}
	if sum := a.sha256(); sum != "" {
		c.Hashes = &[]cdx.Hash{{Algorithm: cdx.HashAlgoSHA256, Value: sum}}
	}
	return c
}

func (a artifact) version() string {
	if a.ref.Tag == "" {
		return a.ref.Digest
	}
	return a.ref.Tag
}

func (a artifact) sha256() string {
	sum, ok := strings.CutPrefix(a.ref.Digest, "sha256:")
	if !ok || len(sum) != 64 || strings.Trim(sum, "0123456789abcdef") != "" {
		return ""
	}
	return sum
}

// purl leaves out a tag that is incomplete, since no registry has it.
func (a artifact) purl() string {
	purl := "pkg:oci/" + url.QueryEscape(path.Base(a.ref.Path))
	if a.ref.Digest != "" {
		purl += "@" + url.QueryEscape(a.ref.Digest)
	}
	query := url.Values{"repository_url": {a.ref.Repository()}}
	if a.ref.Tag != "" && !a.Incomplete {
		query.Set("tag", a.ref.Tag)
	}
	return purl + "?" + query.Encode()
}

// properties takes names and values in turn, and drops those that are empty.
func properties(pairs ...string) *[]cdx.Property {
	var list []cdx.Property
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			list = append(list, cdx.Property{Name: "aicr:" + pairs[i], Value: pairs[i+1]})
		}
	}
	if list == nil {
		return nil
	}
	return &list
}
