package evidence

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/nearest"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/gpureport"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/sign"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/checkname"
)

const optionalProbes = "probes"

var (
	sourcePattern   = regexp.MustCompile(`^[0-9a-f]{32}$`)
	revisionPattern = regexp.MustCompile(`^[^@\s]+@\d+$`)
)

// compiledPolicy is a Policy that was checked and made ready to apply.
type compiledPolicy struct {
	Policy
	keys                      []*sign.PublicKey // one for each of Keys
	patterns, issuers         []*regexp.Regexp  // one for each of Identities; nil where it has none
	keyScopes, identityScopes []scope
	registries                []string
	revoked, gpuRoots         []string
	maxAge                    time.Duration
}

func compile(p *Policy) (*compiledPolicy, error) {
	r := &compiledPolicy{Policy: *cmp.Or(p, &Policy{})}
	if r.SchemaVersion != "" && !readableVersion.MatchString(r.SchemaVersion) {
		return nil, fieldErrorf("schemaVersion", -1, "schemaVersion is %q, and this aicr reads 1.0.x", r.SchemaVersion)
	}
	if r.MinSigners < 0 {
		return nil, fieldErrorf("minSigners", -1, "minSigners must be 1 or more")
	}
	r.MinSigners = max(r.MinSigners, 1)
	if r.MinAttestedGPUs < 0 || r.MinAttestedGPUs > gpureport.MaxReports {
		return nil, fieldErrorf("minAttestedGPUs", -1, "minAttestedGPUs must be from 0 to %d, the most reports that a bundle takes", gpureport.MaxReports)
	}
	var errs [10]error
	r.keys, errs[0] = each("keys", r.Keys, TrustedKey.parse)
	r.patterns, errs[1] = each("identities", r.Identities, TrustedIdentity.parse)
	r.registries, errs[2] = each("registries", r.Registries, parseRegistry)
	r.revoked, errs[3] = each("revoked", r.Revoked, parseFingerprint)
	_, errs[4] = each("optional", r.Optional, parseOptional)
	_, errs[5] = each("acceptRevisions", r.AcceptRevisions, parseRevision)
	r.keyScopes, errs[6] = each("keys", r.Keys, func(k TrustedKey) (scope, error) { return k.Only.parse() })
	r.identityScopes, errs[7] = each("identities", r.Identities, func(id TrustedIdentity) (scope, error) { return id.Only.parse() })
	r.issuers, errs[8] = each("identities", r.Identities, func(id TrustedIdentity) (*regexp.Regexp, error) { return whole(id.IssuerRegexp) })
	r.gpuRoots, errs[9] = each("gpuRoots", r.GPURoots, parseFingerprint)
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, err
	}
	if len(r.gpuRoots) == 0 {
		r.gpuRoots = []string{gpureport.NVIDIARoot}
	}
	if r.MaxAge != "" {
		var err error
		r.maxAge, err = ParseAge(r.MaxAge)
		if err != nil {
			return nil, fieldErrorf("maxAge", -1, "maxAge %v", err)
		}
	}
	return r, nil
}

func each[In, Out any](key string, items []In, parse func(In) (Out, error)) ([]Out, error) {
	out := make([]Out, len(items))
	for i, item := range items {
		var err error
		if out[i], err = parse(item); err != nil {
			return nil, fieldErrorf(key, i, "%s: %v", key, err)
		}
	}
	return out, nil
}

func (k TrustedKey) parse() (*sign.PublicKey, error) {
	key, err := sign.ParsePublicKey([]byte(k.PublicKey))
	if err != nil {
		return nil, fmt.Errorf("publicKey must be the key's text, after \"|\": %w", err)
	}
	return key, nil
}

func (id TrustedIdentity) parse() (*regexp.Regexp, error) {
	given := slices.DeleteFunc([]string{id.Identity, id.IdentityRegexp, id.Source}, func(s string) bool { return s == "" })
	switch {
	case id.Issuer != "" && id.IssuerRegexp != "":
		return nil, errors.New("give only one of issuer and issuerRegexp")
	case id.Issuer == "" && id.IssuerRegexp == "":
		return nil, errors.New("an identity needs its issuer, such as https://token.actions.githubusercontent.com")
	case len(given) != 1:
		return nil, errors.New("give exactly one of identity, identityRegexp and source")
	case id.Source != "" && !sourcePattern.MatchString(id.Source):
		return nil, fmt.Errorf("source must be 32 lower-case hex digits, not %q", id.Source)
	}
	return whole(id.IdentityRegexp)
}

// whole compiles a pattern that must match all of a text. It is nil for none.
func whole(pattern string) (*regexp.Regexp, error) {
	if pattern == "" {
		return nil, nil
	}
	// Alone first: "a)|(b" would break out of the anchors.
	if _, err := regexp.Compile(pattern); err != nil {
		return nil, err
	}
	return regexp.Compile(`^(?:` + pattern + `)$`)
}

func parseRegistry(s string) (string, error) {
	ref, err := oci.ParseReference(strings.TrimSuffix(strings.ToLower(s), "/") + "/x")
	if err != nil || ref.Tag != "" {
		return "", fmt.Errorf("%q must be a host or a path prefix, such as ghcr.io or ghcr.io/my-org", s)
	}
	return strings.TrimSuffix(ref.Repository, "x"), nil
}

func parseFingerprint(s string) (string, error) {
	hex := oci.Hex(strings.ToLower(s))
	if !oci.IsDigest("sha256:" + hex) {
		return "", fmt.Errorf("%q must be a whole digest or fingerprint: sha256: and 64 hex digits", s)
	}
	return hex, nil
}

// parseOptional leaves out readiness: evidence from the wrong cluster never counts.
func parseOptional(s string) (string, error) {
	known := append(checkname.Listable(), optionalProbes, checkname.Deployment, checkname.Conformance, checkname.Performance)
	if !slices.Contains(known, s) && !checkname.IsRule(s) {
		return "", fmt.Errorf("%q is no check or phase that can be optional; %s", s, nearest.Hint(s, known))
	}
	return s, nil
}

func parseRevision(s string) (string, error) {
	if !revisionPattern.MatchString(s) {
		return "", fmt.Errorf("%q must be a check and its revision, such as operator-health@2", s)
	}
	return s, nil
}

// ParseAge reads a positive duration as a policy has it: Go's, or whole days such as 90d.
func ParseAge(s string) (time.Duration, error) {
	age, err := time.ParseDuration(s)
	if number, ok := strings.CutSuffix(s, "d"); ok {
		var days uint64
		days, err = strconv.ParseUint(number, 10, 16)
		age = time.Duration(days) * 24 * time.Hour
	}
	if err != nil || age <= 0 {
		return 0, fmt.Errorf("must be a duration such as 90d or 36h, not %q", s)
	}
	return age, nil
}

// allows matches whole path segments, so ghcr.io/a does not allow ghcr.io/ab.
func (r *compiledPolicy) allows(repository string) bool {
	return len(r.registries) == 0 || slices.ContainsFunc(r.registries, func(prefix string) bool {
		return strings.HasPrefix(repository+"/", prefix)
	})
}

func (r *compiledPolicy) revokes(digest string) bool {
	return slices.Contains(r.revoked, oci.Hex(digest))
}

// excuses reports whether a check may be not-run.
func (r *compiledPolicy) excuses(c CheckClaim) bool {
	known, _ := check.Lookup(c.Name) // an unknown check is no probe
	return c.Phase != checkname.Readiness && slices.ContainsFunc(r.Optional, func(name string) bool {
		return name == c.Name || name == c.Phase || name == optionalProbes && known.Probe != nil
	})
}
