package evidence

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"github.com/aicr-toolkit/aicr/pkg/bom"
)

// inventory is what a BOM says of each image. Other fields, which a newer
// library or aicr may add, are not compared.
type inventory struct {
	Components []struct {
		Ref                       string `json:"bom-ref"`
		Type, Name, Version, PURL string
		Hashes                    []struct{ Alg, Content string }
		Properties                []property
	}
}

type property struct{ Name, Value string }

func readInventory(data []byte) *inventory {
	var inv inventory
	if json.Unmarshal(data, &inv) != nil {
		return nil
	}
	compared := []string{"aicr:component", "aicr:image", "aicr:registry", "aicr:state", "aicr:expected", "aicr:pods"}
	for i, c := range inv.Components {
		inv.Components[i].Properties = append([]property(nil),
			slices.DeleteFunc(c.Properties, func(p property) bool { return !slices.Contains(compared, p.Name) })...)
	}
	return &inv
}

func (c *Contents) compareBOM(b *Bundle) error {
	want, err := bom.New(c.Recipe, c.Snapshot).CycloneDX()
	if err != nil {
		return invalidf("%v", err)
	}
	if got := b.files[bomFile]; !bytes.Equal(got, want) && !reflect.DeepEqual(readInventory(got), readInventory(want)) {
		return invalidf("%s is missing, or does not list the images that the recipe and the snapshot give", bomFile)
	}
	return nil
}

// compareCTRF is strict about results and not about wording, which changes
// between versions. What aicr shows is always replay's wording.
func (c *Contents) compareCTRF(b *Bundle) error {
	want, err := resultFiles(c.Report, b.predicate)
	if err != nil {
		return invalidf("%v", err)
	}
	for _, path := range slices.Sorted(maps.Keys(want)) {
		if bytes.Equal(b.files[path], want[path]) {
			continue
		}
		if !reflect.DeepEqual(withoutWording(b.files[path]), withoutWording(want[path])) {
			return invalidf("%s is missing, or does not have the results that replay gives", path)
		}
		c.reworded = true
	}
	for _, path := range slices.Sorted(maps.Keys(b.files)) {
		if want[path] == nil && !slices.Contains([]string{recipeFile, snapshotFile, bomFile, manifestFile}, path) {
			return invalidf("%s is no part of a bundle, so nothing vouches for what it says", path)
		}
	}
	return nil
}

// withoutWording decodes a CTRF report, less its tests' free text. It is nil for what is not JSON.
func withoutWording(data []byte) map[string]any {
	var doc map[string]any
	if json.Unmarshal(data, &doc) != nil {
		return nil
	}
	results, _ := doc["results"].(map[string]any)
	tests, _ := results["tests"].([]any)
	for _, test := range tests {
		fields, _ := test.(map[string]any)
		delete(fields, "message")
	}
	return doc
}
