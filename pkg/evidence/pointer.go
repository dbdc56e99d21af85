package evidence

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
)

// pointerVersion is that of pointers and of policies.
const pointerVersion = "1.0.0"

var (
	readableVersion = regexp.MustCompile(`^1\.0(\.\d+)?$`)
	// A recipe's name becomes a file's name and a tag.
	recipeName = regexp.MustCompile(`^[A-Za-z0-9][\w.-]*$`)
)

// Pointer says where the evidence for a recipe is. It is a hint: only signed
// content is believed, and a pointer that contradicts it is refused.
type Pointer struct {
	SchemaVersion string `yaml:"schemaVersion"`
	Recipe        string `yaml:"recipe"`
	// FormerNames are those that the recipe had when some of the bundles were made.
	FormerNames []string `yaml:"formerNames,omitempty"`
	// Profile is set only by NVIDIA/aicr. Ours is each attestation's, since a recipe may gain one.
	Profile      string        `yaml:"profile,omitempty"`
	Attestations []Attestation `yaml:"attestations"`
}

// Attestation is one signer's word on one bundle.
type Attestation struct {
	AttestedAt time.Time `yaml:"attestedAt"`
	// CapturedAt is when the snapshot was taken, which SOURCE_DATE_EPOCH does not move.
	CapturedAt     time.Time `yaml:"capturedAt,omitempty"`
	Cluster        string    `yaml:"cluster,omitempty"`
	Bundle         Location  `yaml:"bundle"`
	RecipeDigest   string    `yaml:"recipeDigest,omitempty"`
	Profile        string    `yaml:"profile,omitempty"` // NAME=VALUE
	SnapshotDigest string    `yaml:"snapshotDigest,omitempty"`
	Verdict        string    `yaml:"verdict,omitempty"`
	// Signature is the digest of the signature's own manifest, since a
	// registry's list of referrers can lose entries.
	Signature string `yaml:"signature,omitempty"`
	// Signer is nil while the bundle is unsigned.
	Signer *NamedSigner `yaml:"signer,omitempty"`
}

// Location is where a bundle is.
type Location struct {
	// OCI is empty if the bundle was never pushed.
	OCI           string `yaml:"oci,omitempty"`
	Digest        string `yaml:"digest"`
	PredicateType string `yaml:"predicateType"`
}

// NamedSigner is who is said to have signed: a certificate's subject and
// issuer, or a key's fingerprint and "key".
type NamedSigner struct {
	Identity      string `yaml:"identity" json:"identity"`
	Issuer        string `yaml:"issuer" json:"issuer"`
	RekorLogIndex *int64 `yaml:"rekorLogIndex,omitempty" json:"rekorLogIndex,omitempty"`
}

func (s *NamedSigner) String() string { return describe(s.Issuer, s.Identity) }

func (s *NamedSigner) is(other *NamedSigner) bool {
	return s != nil && other != nil && s.Identity == other.Identity && s.Issuer == other.Issuer
}

// ParsePointer reads a pointer, ours or NVIDIA/aicr's. Errors call it file.
// Unknown keys are ignored, as that format asks.
func ParsePointer(file string, data []byte) (*Pointer, error) {
	root, err := yamldoc.ParseUpTo(file, data, maxDocumentBytes)
	if err != nil {
		return nil, err
	}
	if list := yamldoc.Get(root, "attestations"); list != nil {
		for _, entry := range list.Content {
			// Python writes a time with a space and a zone: YAML allows that, our library does not.
			for _, key := range []string{"attestedAt", "capturedAt"} {
				if at := yamldoc.Get(entry, key); at != nil && at.Tag == "!!str" {
					at.Value = strings.Replace(at.Value, " ", "T", 1)
				}
			}
		}
	}
	p := &Pointer{}
	if err := yamldoc.Decode(file, root, p); err != nil {
		return nil, err
	}
	if err := p.validate(); err != nil {
		return nil, locate(file, root, err)
	}
	return p, nil
}

func (p *Pointer) validate() error {
	switch {
	case len(p.Attestations) == 0:
		return fieldErrorf("attestations", -1, "this is no pointer: it lists no attestations; \"aicr validate --emit-attestation\" writes one")
	case !readableVersion.MatchString(p.SchemaVersion):
		return fieldErrorf("schemaVersion", -1, "schemaVersion is %q, and this aicr reads 1.0.x", p.SchemaVersion)
	case len(p.Recipe) > 200 || !recipeName.MatchString(p.Recipe):
		return fieldErrorf("recipe", -1, "recipe must be a recipe's name, not %q", p.Recipe)
	case len(p.Attestations) > maxAttestations:
		return fieldErrorf("attestations", -1, "more than the limit of %d attestations; remove old ones", maxAttestations)
	}
	for i, a := range p.Attestations {
		if err := a.validate(); err != nil {
			return fieldErrorf("attestations", i, "%v", err)
		}
	}
	return nil
}

func (a Attestation) validate() error {
	if (a.Bundle.OCI != "" || a.Bundle.Digest != "") && !oci.IsDigest(a.Bundle.Digest) {
		return fmt.Errorf("bundle.digest must be sha256: and 64 hex digits, not %q", a.Bundle.Digest)
	}
	if a.Signature != "" && !oci.IsDigest(a.Signature) {
		return fmt.Errorf("signature must be sha256: and 64 hex digits, not %q", a.Signature)
	}
	if err := CheckClusterName(a.Cluster); err != nil || a.Bundle.OCI == "" {
		return err
	}
	ref, err := oci.ParseReference(a.Bundle.OCI)
	if err == nil && ref.Digest != "" && ref.Digest != a.Bundle.Digest {
		return errors.New("bundle.oci and bundle.digest name different digests")
	}
	return err
}

// Marshal writes the pointer as YAML.
func (p *Pointer) Marshal() ([]byte, error) { return yamldoc.Marshal(p) }

// Rename makes it the pointer of a recipe that was renamed. Its bundles keep the name that they were signed with.
func (p *Pointer) Rename(name string) {
	p.Recipe, p.FormerNames = name, slices.DeleteFunc(p.names(), func(former string) bool { return former == name })
}

func (p *Pointer) names() []string { return slices.Concat([]string{p.Recipe}, p.FormerNames) }

// Merge puts the attestations of newer first. They replace those of the same
// bundle that are unsigned or by the same signer. Past the limit of 32 it
// drops what is overruled, which may be newer's own, and fails if nothing is.
func (p *Pointer) Merge(newer *Pointer) error {
	if !slices.Contains(p.names(), newer.Recipe) {
		return fmt.Errorf("it is the pointer of %s, not of %s", p.Recipe, newer.Recipe)
	}
	kept := slices.DeleteFunc(slices.Clone(p.Attestations), func(old Attestation) bool {
		return slices.ContainsFunc(newer.Attestations, func(a Attestation) bool {
			return a.Bundle.Digest == old.Bundle.Digest && (old.Signer == nil || old.Signer.is(a.Signer))
		})
	})
	all, err := trim(slices.Concat(newer.Attestations, kept))
	if err == nil {
		p.Attestations = all
	}
	return err
}

// target is one bundle that an input names, with all that is said about it.
type target struct {
	ref     oci.Reference // its Repository is empty if the bundle was never pushed
	path    string        // a folder or an archive
	names   []string      // of its recipe, the present one first
	entries []Attestation
}

// targets groups the attestations by bundle, in the pointer's order. beside is
// where a bundle that was never pushed may be.
func (p *Pointer) targets(beside string) []target {
	var list []target
	for _, a := range p.Attestations {
		ref, _ := oci.ParseReference(a.Bundle.OCI) // validated, or empty
		ref.Digest = a.Bundle.Digest
		i := slices.IndexFunc(list, func(t target) bool { return t.ref.Repository == ref.Repository && t.ref.Digest == ref.Digest })
		if i < 0 {
			i, list = len(list), append(list, target{ref: ref, names: p.names()})
			if ref.Repository == "" {
				list[i].path = beside
			}
		}
		list[i].entries = append(list[i].entries, a)
	}
	return list
}

// contradiction returns what the pointer says that the bundle does not.
func (t target) contradiction(b *Bundle) error {
	p := b.predicate
	if len(t.names) > 0 && p.Recipe.Name != "" && !slices.Contains(t.names, p.Recipe.Name) {
		return invalidf("the pointer gives the recipe as %s, but the bundle's is %s", t.names[0], p.Recipe.Name)
	}
	for _, a := range t.entries {
		if isLaterType(a.Bundle.PredicateType) && !b.byNVIDIA() {
			a.Bundle.PredicateType = "" // only a signature can tell
		}
		for _, field := range []struct{ name, said, is string }{
			{"bundle digest", a.Bundle.Digest, b.Digest()},
			{"predicate type", a.Bundle.PredicateType, b.predicateType},
			{"recipe digest", oci.Hex(a.RecipeDigest), p.Recipe.Digest},
			{"profile", a.Profile, cmp.Or(p.Recipe.Profile, "none")},
			{"cluster", a.Cluster, cmp.Or(p.Cluster, noName)},
			{"snapshot digest", oci.Hex(a.SnapshotDigest), oci.Hex(p.Snapshot.Digest)},
			{"verdict", strings.ToLower(a.Verdict), string(p.Verdict)},
		} {
			if field.said != "" && field.is != "" && field.said != field.is {
				return invalidf("the pointer gives the %s as %s, but the bundle's is %s", field.name, field.said, field.is)
			}
		}
	}
	return nil
}
