package snapshot

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// A recogniser turns what a snapshot with no [Platform] records into the words
// that criteria use. Signed evidence is replayed with it, so it never changes:
// a new name goes into recipes/platforms.yaml.
type recogniser struct {
	// accelerators are matched as whole words, the first that fits.
	accelerators []string
	// systems are the os-release IDs that criteria call otherwise.
	systems map[string]string
	// services are those that mark the API server's version.
	services []string
}

// recognisers are by revision, from 1.
var recognisers = [...]recogniser{{
	accelerators: []string{
		"gb200", "gb300", "gh200", "b200", "b300", "h100", "h200", "a100", "l40s", "l40", "rtx-pro-6000",
		"a10g", "a10", "l4", "t4", "v100",
	},
	systems: map[string]string{
		"amzn": "amazonlinux", "amazon": "amazonlinux", "al2": "amazonlinux", "al2023": "amazonlinux",
		"redhat": "rhel", "redhatenterpriselinux": "rhel",
	},
	services: []string{"eks", "gke", "aks"},
}}

// FingerprintRevision returns the revision of how this release recognises a cluster.
func FingerprintRevision() int { return len(recognisers) }

// AtRevision returns the snapshot as the releases of that fingerprint revision
// saw it: its fingerprint, its criteria and its facts. It is nil if there is no such revision.
func (s *Snapshot) AtRevision(revision int) *Snapshot {
	if revision < 1 || revision > len(recognisers) {
		return nil
	}
	then := *s
	then.recognised = &recognisers[revision-1]
	return &then
}

func (s *Snapshot) recogniser() *recogniser {
	return cmp.Or(s.recognised, &recognisers[len(recognisers)-1])
}

// Accelerator turns a GPU's name into the word that criteria use, or "". It
// matches whole words, so a GH200 is no H200 and an L40S no L40.
func Accelerator(product string) string {
	return knownAccelerator(recipe.EmbeddedPlatforms().Accelerators, product)
}

// Accelerator is the function of that name, with the names that the snapshot recorded.
func (s *Snapshot) Accelerator(product string) string {
	for i := range s.Nodes {
		g := &s.Nodes[i]
		if g.Accelerator != "" && (slug(product) == slug(g.Product()) || hasWords(product, g.Accelerator)) {
			return g.Accelerator
		}
	}

	return s.recogniser().accelerator(product)
}

func (r *recogniser) accelerator(product string) string {
	words := strings.FieldsFunc(strings.ToLower(product), func(r rune) bool { return r == ' ' || r == '-' || r == '_' })
	padded := "-" + strings.Join(words, "-") + "-"
	for _, name := range r.accelerators {
		if strings.Contains(padded, "-"+name+"-") {
			return name
		}
	}
	return ""
}

// acceleratorOf is what was decided of a group's GPU. No catalog can call one well-known GPU by the name of another.
func (s *Snapshot) acceleratorOf(g *NodeGroup) string {
	byLabel := s.recogniser().accelerator(g.Product())
	if byLabel != "" && slices.Contains(s.recogniser().accelerators, g.Accelerator) {
		return byLabel
	}
	return cmp.Or(g.Accelerator, byLabel)
}

// system turns an os-release ID into the word that criteria use.
func (s *Snapshot) system(id string) string {
	id = strings.ToLower(id)
	if s.Platform != nil {
		return cmp.Or(s.Platform.Systems[id], id)
	}
	return cmp.Or(s.recogniser().systems[id], id)
}

func (s *Snapshot) serviceOfVersion() string {
	for _, service := range s.recogniser().services {
		if strings.Contains(s.Server.Version, "-"+service) {
			return service
		}
	}
	return ""
}
