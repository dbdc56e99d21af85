package snapshot

import (
	"cmp"
	"strings"
)

// A recogniser turns what a snapshot records into the words that criteria use.
// Signed evidence is replayed with the one that made it, so none ever changes:
// to learn a name, add a revision.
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
func Accelerator(product string) string { return new(Snapshot).Accelerator(product) }

// Accelerator is the function of that name, at the snapshot's revision.
func (s *Snapshot) Accelerator(product string) string {
	words := strings.FieldsFunc(strings.ToLower(product), func(r rune) bool { return r == ' ' || r == '-' || r == '_' })
	padded := "-" + strings.Join(words, "-") + "-"
	for _, name := range s.recogniser().accelerators {
		if strings.Contains(padded, "-"+name+"-") {
			return name
		}
	}
	return ""
}

// system turns an os-release ID into the word that criteria use.
func (s *Snapshot) system(id string) string {
	id = strings.ToLower(id)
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
