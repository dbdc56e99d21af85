package evidence

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// nvidiaRecipe has what we read of NVIDIA/aicr's resolved recipe.
type nvidiaRecipe struct {
	Criteria   recipe.Criteria `yaml:"criteria"`
	Validation map[string]struct {
		Checks []string `yaml:"checks"`
	} `yaml:"validation"`
}

func stated(criterion string) bool { return criterion != "" && criterion != "any" }

// checkRecipe derives the recipe's digest and name as NVIDIA/aicr does.
func (p nvidiaPredicate) checkRecipe(data []byte, predicateType string) (*nvidiaRecipe, error) {
	root, err := yamldoc.ParseUpTo(recipeFile, data, maxDocumentBytes)
	r := &nvidiaRecipe{}
	if err == nil {
		err = yamldoc.Decode(recipeFile, root, r)
	}
	if err == nil && predicateType == nvidiaV3 {
		data, err = withoutVersion(data)
	}
	if err != nil {
		return nil, invalidf("%v", err)
	}
	if got := oci.Hex(oci.Digest(data)); got != p.Recipe.Digest {
		return nil, invalidf("%s has the digest %s, and the bundle claims %s", recipeFile, short(got), short(p.Recipe.Digest))
	}
	if predicateType != nvidiaV3 && (p.Profile != nil) != (predicateType == nvidiaV2) {
		return nil, invalidf("of the older predicate types only v2 has a profile, and it must")
	}
	c := r.Criteria
	parts := slices.DeleteFunc([]string{c.Accelerator, c.Service, c.OS, c.Intent, c.Platform}, func(s string) bool { return !stated(s) })
	name := cmp.Or(strings.Join(parts, "-"), "recipe")
	if p.Profile != nil {
		name += "-" + strings.ToLower(strings.Replace(p.Profile.Selection, "=", "-", 1))
	}
	if name != p.Recipe.Name {
		return nil, invalidf("the bundle calls its recipe %s, and its criteria make it %s", p.Recipe.Name, name)
	}
	return r, checkRecipeName(name)
}

// withoutVersion writes a recipe again, less metadata.version. The file is in
// canonical form already, and has passed yamldoc's limits.
func withoutVersion(data []byte) ([]byte, error) {
	var doc yaml.Node
	if err := yaml.Unmarshal(data, &doc); err != nil || len(doc.Content) == 0 {
		return data, err
	}
	root := doc.Content[0]
	if metadata := yamldoc.Get(root, "metadata"); metadata != nil {
		if removeKey(metadata, "version"); len(metadata.Content) == 0 {
			removeKey(root, "metadata")
		}
	}
	return yaml.Marshal(&doc)
}

func removeKey(mapping *yaml.Node, key string) {
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			mapping.Content = slices.Delete(mapping.Content, i, i+2)
			return
		}
	}
}

// nvidiaCaptureTime is the snapshot's timestamp, or the bundle's if it has none.
func nvidiaCaptureTime(data []byte, attestedAt time.Time) time.Time {
	root, err := yamldoc.ParseUpTo(snapshotFile, data, maxBundleBytes)
	if err != nil {
		return attestedAt
	}
	captured, err := time.Parse(time.RFC3339, yamldoc.Text(root, "metadata", "timestamp"))
	if err != nil || captured.After(attestedAt) {
		return attestedAt
	}
	return captured
}
