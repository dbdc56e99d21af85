package bom

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

const noAssertion = "NOASSERTION"

type spdxDocument struct {
	Version       string             `json:"spdxVersion"`
	DataLicense   string             `json:"dataLicense"`
	ID            string             `json:"SPDXID"`
	Name          string             `json:"name"`
	Namespace     string             `json:"documentNamespace"`
	CreationInfo  spdxCreation       `json:"creationInfo"`
	Packages      []spdxPackage      `json:"packages"`
	Relationships []spdxRelationship `json:"relationships"`
}

type spdxCreation struct {
	Created  string   `json:"created"`
	Creators []string `json:"creators"`
}

type spdxPackage struct {
	ID            string          `json:"SPDXID"`
	Name          string          `json:"name"`
	Version       string          `json:"versionInfo,omitempty"`
	Download      string          `json:"downloadLocation"`
	FilesAnalyzed bool            `json:"filesAnalyzed"`
	Purpose       string          `json:"primaryPackagePurpose"`
	Comment       string          `json:"comment,omitempty"`
	Checksums     []spdxChecksum  `json:"checksums,omitempty"`
	References    []spdxReference `json:"externalRefs,omitempty"`
}

type spdxChecksum struct {
	Algorithm string `json:"algorithm"`
	Value     string `json:"checksumValue"`
}

type spdxReference struct {
	Category string `json:"referenceCategory"`
	Type     string `json:"referenceType"`
	Locator  string `json:"referenceLocator"`
}

type spdxRelationship struct {
	From string `json:"spdxElementId"`
	Type string `json:"relationshipType"`
	To   string `json:"relatedSpdxElement"`
}

// SPDX returns the BOM as SPDX 2.3 JSON, which must say when it was created.
func (b *BOM) SPDX(created time.Time) ([]byte, error) {
	doc := spdxDocument{
		Version: "SPDX-2.3", DataLicense: "CC0-1.0", ID: "SPDXRef-DOCUMENT", Name: b.Name,
		CreationInfo: spdxCreation{Created: created.UTC().Format(time.RFC3339), Creators: []string{"Tool: aicr"}},
	}
	root := doc.add(doc.ID, "DESCRIBES", spdxPackage{Name: b.Name, Purpose: "OTHER", Comment: comment("recipe-digest", b.Digest)})
	for _, c := range b.Components {
		parent := doc.add(root, "CONTAINS", spdxPackage{
			Name: c.Name, Version: c.Version, Purpose: "APPLICATION",
			Comment: comment("chart", c.Chart, "source", c.Source, "images-from", c.From),
		})
		for _, a := range c.artifacts() {
			image := spdxPackage{
				Name: a.ref.Repository(), Version: a.version(), Purpose: "CONTAINER", Comment: comment(a.facts(c.Name)...),
				References: []spdxReference{{Category: "PACKAGE-MANAGER", Type: "purl", Locator: a.purl()}},
			}
			if sum := a.sha256(); sum != "" {
				image.Checksums = []spdxChecksum{{Algorithm: "SHA256", Value: sum}}
			}
			doc.add(parent, "DEPENDS_ON", image)
		}
	}
	// The namespace must be this document's alone, which its own hash is.
	content, err := json.Marshal(doc)
	if err != nil {
		return nil, err
	}
	doc.Namespace = fmt.Sprintf("https://spdx.org/spdxdocs/aicr-%x", sha256.Sum256(content))
	data, err := json.MarshalIndent(doc, "", "  ")
	return append(data, '\n'), err
}

func (d *spdxDocument) add(parent, relationship string, p spdxPackage) (id string) {
	p.ID, p.Download = fmt.Sprintf("SPDXRef-Package-%d", len(d.Packages)), noAssertion
	d.Packages = append(d.Packages, p)
	d.Relationships = append(d.Relationships, spdxRelationship{From: parent, Type: relationship, To: p.ID})
	return p.ID
}

// comment holds what CycloneDX has as properties, one a line.
func comment(pairs ...string) string {
	var lines []string
	if list := properties(pairs...); list != nil {
		for _, p := range *list {
			lines = append(lines, p.Name+"="+p.Value)
		}
	}
	return strings.Join(lines, "\n")
}
