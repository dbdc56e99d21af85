package evidence

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
)

// Policy says whose evidence counts, and what it must show. The zero Policy
// trusts nobody.
type Policy struct {
	SchemaVersion string            `yaml:"schemaVersion,omitempty"`
	Keys          []TrustedKey      `yaml:"keys,omitempty"`
	Identities    []TrustedIdentity `yaml:"identities,omitempty"`
	// MinSigners is how many distinct trusted signers a bundle needs; 1 if zero.
	MinSigners int `yaml:"minSigners,omitempty"`
	// Registries are the hosts or path prefixes that may be contacted; any if empty.
	Registries []string `yaml:"registries,omitempty"`
	// MaxAge is a duration such as 90d or 36h; no limit if empty.
	MaxAge string `yaml:"maxAge,omitempty"`
	// Revoked are digests of bundles, snapshots or recipes, and fingerprints of keys.
	Revoked []string `yaml:"revoked,omitempty"`

	// Optional are checks or phases that may be not-run. "probes" names all
	// that a read-only run leaves out.
	Optional []string `yaml:"optional,omitempty"`
	// AcceptRevisions are checks, as NAME@REVISION, whose claimed result is
	// believed although this aicr cannot replay it. bom and ctrf are named alike.
	AcceptRevisions []string `yaml:"acceptRevisions,omitempty"`
	AllowSimulated  bool     `yaml:"allowSimulated,omitempty"`
	// RefuseImported refuses results that were not measured on the cluster itself.
	RefuseImported bool `yaml:"refuseImported,omitempty"`
	// RefuseCustomProbes refuses results of a probe that ran an image or an NCCL job other than aicr's own.
	RefuseCustomProbes bool `yaml:"refuseCustomProbes,omitempty"`
	// RefuseNarrowed refuses evidence about only one pool of a cluster.
	RefuseNarrowed bool `yaml:"refuseNarrowed,omitempty"`
	// RequireLive refuses evidence that was judged from a snapshot file, in whole or in part.
	RequireLive bool `yaml:"requireLive,omitempty"`
	// RequireCurrentChecks refuses evidence that lacks facts which this release's checks want.
	RequireCurrentChecks bool `yaml:"requireCurrentChecks,omitempty"`

	// MinAttestedGPUs is how many distinct GPUs must have signed the evidence's nonce.
	MinAttestedGPUs int `yaml:"minAttestedGPUs,omitempty"`
	// GPURoots are the SHA-256 fingerprints of the root certificates that vouch for GPUs; NVIDIA's if empty.
	GPURoots []string `yaml:"gpuRoots,omitempty"`
}

// TrustedKey is a public key. Keys with one name are one signer.
type TrustedKey struct {
	Name      string  `yaml:"name,omitempty"`
	PublicKey string  `yaml:"publicKey"` // PEM
	Only      *Limits `yaml:"only,omitempty"`
}

// TrustedIdentity is a keyless signer: Issuer or IssuerRegexp, and exactly one
// of Identity, IdentityRegexp and Source.
type TrustedIdentity struct {
	Name   string `yaml:"name,omitempty"`
	Issuer string `yaml:"issuer,omitempty"`
	// IssuerRegexp must match the whole issuer.
	IssuerRegexp string `yaml:"issuerRegexp,omitempty"`
	Identity     string `yaml:"identity,omitempty"`
	// IdentityRegexp must match the whole identity.
	IdentityRegexp string `yaml:"identityRegexp,omitempty"`
	// Source keeps an identity out of the policy. It is the first 32 hex digits
	// of the SHA-256 of the issuer, a line feed and the identity.
	Source string  `yaml:"source,omitempty"`
	Only   *Limits `yaml:"only,omitempty"`
}

// ParsePolicy reads a policy, or NVIDIA/aicr's allowlist.yaml as one. An
// unknown key is an error. Errors call it file.
func ParsePolicy(file string, data []byte) (*Policy, error) {
	root, err := yamldoc.ParseUpTo(file, data, maxDocumentBytes)
	if err != nil {
		return nil, err
	}
	if cmp.Or(yamldoc.Get(root, "firstParty"), yamldoc.Get(root, "community"), yamldoc.Get(root, "partner")) != nil {
		return parseAllowlist(file, root)
	}
	p := &Policy{}
	if err := cmp.Or(yamldoc.DecodeStrict(file, root, p), refuseBlankLimits(file, root)); err != nil {
		return nil, err
	}
	if _, err := compile(p); err != nil {
		return nil, locate(file, root, err)
	}
	return p, nil
}

// refuseBlankLimits finds a limit that was left unfilled, which would be none.
func refuseBlankLimits(file string, root *yaml.Node) error {
	isBlank := func(n *yaml.Node) bool { return n.Tag == "!!null" || n.Kind == yaml.ScalarNode && n.Value == "" }
	if least := yamldoc.Get(root, "minAttestedGPUs"); least != nil && least.Tag != "!!int" {
		return yamldoc.Errorf(file, least.Line, "minAttestedGPUs must be a whole number; give one, or remove it")
	}
	for _, list := range []string{"keys", "identities"} {
		for _, signer := range cmp.Or(yamldoc.Get(root, list), &yaml.Node{}).Content {
			only := yamldoc.Get(signer, "only")
			if only != nil && (isBlank(only) || slices.ContainsFunc(only.Content, isBlank)) {
				return yamldoc.Errorf(file, only.Line, "a limit under only is blank, and so would limit nothing; fill it in, or remove it")
			}
		}
	}
	return nil
}

type allowlistEntry struct {
	Label           string `yaml:"label"`
	Issuer          string `yaml:"issuer"`
	Source          string `yaml:"source"`
	IdentityPattern string `yaml:"identityPattern"`
}

// parseAllowlist trusts the three classes alike: there they only weight a dashboard.
func parseAllowlist(file string, root *yaml.Node) (*Policy, error) {
	var list struct {
		SchemaVersion string           `yaml:"schemaVersion"`
		FirstParty    []allowlistEntry `yaml:"firstParty"`
		Community     []allowlistEntry `yaml:"community"`
		Partner       []allowlistEntry `yaml:"partner"`
	}
	if err := yamldoc.DecodeStrict(file, root, &list); err != nil {
		return nil, err
	}
	p := &Policy{SchemaVersion: list.SchemaVersion}
	for _, e := range slices.Concat(list.FirstParty, list.Community, list.Partner) {
		p.Identities = append(p.Identities, TrustedIdentity{Name: e.Label, Issuer: e.Issuer, Source: e.Source, IdentityRegexp: e.IdentityPattern})
	}
	if _, err := compile(p); err != nil {
		return nil, locate(file, root, err)
	}
	return p, nil
}
