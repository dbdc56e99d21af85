package audit

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/in-toto/in-toto-golang/in_toto/slsa_provenance/common"
	slsa02 "github.com/in-toto/in-toto-golang/in_toto/slsa_provenance/v0.2"
	slsa1 "github.com/in-toto/in-toto-golang/in_toto/slsa_provenance/v1"
)

// Provenance is what a SLSA attestation says of an image.
type Provenance struct {
	// Trusted is set if a signer whom the policy names for the repository signed it, for this digest.
	Trusted bool   `json:"trusted"`
	Signer  string `json:"signer"`
	Type    string `json:"predicateType"`
	Builder string `json:"builder"`
	Source  string `json:"source,omitempty"`
	Commit  string `json:"commit,omitempty"`
}

func isProvenance(predicateType string) bool {
	return predicateType == slsa1.PredicateSLSAProvenance || predicateType == slsa02.PredicateSLSAProvenance
}

// provenanceOf returns nil for a predicate that is not what its type says, or that names no builder.
func provenanceOf(found attached, s Signature) *Provenance {
	read := readV1
	if found.predicateType == slsa02.PredicateSLSAProvenance {
		read = readV02
	}
	builder, materials := read(found.predicate)
	if builder == "" {
		return nil
	}
	p := &Provenance{Trusted: s.State == Trusted, Signer: s.Signer, Type: found.predicateType, Builder: clip(builder)}
	if i := slices.IndexFunc(materials, isRepository); i >= 0 {
		p.Source, p.Commit = clip(materials[i].URI), clip(commitOf(materials[i]))
	}
	return p
}

func readV1(predicate []byte) (builder string, materials []common.ProvenanceMaterial) {
	var p slsa1.ProvenancePredicate
	if json.Unmarshal(predicate, &p) != nil {
		return "", nil
	}
	for _, d := range p.BuildDefinition.ResolvedDependencies {
		materials = append(materials, common.ProvenanceMaterial{URI: d.URI, Digest: d.Digest})
	}
	return p.RunDetails.Builder.ID, materials
}

func readV02(predicate []byte) (builder string, materials []common.ProvenanceMaterial) {
	var p slsa02.ProvenancePredicate
	if json.Unmarshal(predicate, &p) != nil {
		return "", nil
	}
	source := common.ProvenanceMaterial{URI: p.Invocation.ConfigSource.URI, Digest: p.Invocation.ConfigSource.Digest}
	return p.Builder.ID, append([]common.ProvenanceMaterial{source}, p.Materials...)
}

// isRepository tells the source from the base images and tools that are listed beside it.
func isRepository(m common.ProvenanceMaterial) bool {
	return strings.HasPrefix(m.URI, "git+") || m.URI != "" && commitOf(m) != ""
}

func commitOf(m common.ProvenanceMaterial) string {
	return cmp.Or(m.Digest["gitCommit"], m.Digest["sha1"])
}

func better(a, b *Provenance) *Provenance {
	if a == nil || b != nil && b.Trusted && !a.Trusted {
		return b
	}
	return a
}

func (p *Provenance) String() string {
	text := "by " + p.Builder + " from " + cmp.Or(p.Source, "a source that it does not name")
	if p.Commit != "" {
		text += " at " + p.Commit
	}
	if !p.Trusted {
		text += "; that is only a claim, with no trusted signature for this image"
	}
	return text
}
