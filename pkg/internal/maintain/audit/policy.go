package audit

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/sign"
)

// Policy says who may sign the images of which repositories. The zero Policy trusts nobody.
type Policy struct {
	entries []entry
	digest  string
}

type entry struct {
	Repositories []string   `yaml:"repositories"`
	Keys         []key      `yaml:"keys"`
	Identities   []identity `yaml:"identities"`
}

type key struct {
	Name      string `yaml:"name"`
	PublicKey string `yaml:"publicKey"`

	parsed *sign.PublicKey
}

type identity struct {
	Name           string `yaml:"name"`
	Issuer         string `yaml:"issuer"`
	Identity       string `yaml:"identity"`
	IdentityRegexp string `yaml:"identityRegexp"`

	pattern *regexp.Regexp
}

var readableVersion = regexp.MustCompile(`^1\.0(\.\d+)?$`)

// ReadPolicy refuses a key that it does not know.
func ReadPolicy(path string) (Policy, error) {
	data, err := yamldoc.ReadFile(path, 1<<20)
	if err != nil {
		return Policy{}, fmt.Errorf("reading the policy: %w", err)
	}
	root, err := yamldoc.Parse(path, data)
	if err != nil {
		return Policy{}, err
	}
	if v := yamldoc.Text(root, "schemaVersion"); v != "" && !readableVersion.MatchString(v) {
		return Policy{}, fmt.Errorf("%s has schemaVersion %q, and this aicr-bom reads 1.0.x; if a newer one wrote it, upgrade", path, v)
	}
	listed := yamldoc.Get(root, "images")
	if listed == nil || len(listed.Content) == 0 {
		return Policy{}, fmt.Errorf("%s has no list \"images\" of repositories and their signers; a policy for evidence is another file", path)
	}
	var file struct {
		SchemaVersion string  `yaml:"schemaVersion"`
		Images        []entry `yaml:"images"`
	}
	if err := yamldoc.DecodeStrict(path, root, &file); err != nil {
		return Policy{}, err
	}
	for i := range file.Images {
		if err := file.Images[i].compile(); err != nil {
			return Policy{}, yamldoc.Errorf(path, listed.Content[i].Line, "%v", err)
		}
	}
	return Policy{entries: file.Images, digest: oci.Digest(data)}, nil
}

func (e *entry) compile() error {
	if len(e.Repositories) == 0 || len(e.Keys)+len(e.Identities) == 0 {
		return errors.New("an entry needs repositories, and keys or identities")
	}
	for i, repository := range e.Repositories {
		ref, err := oci.ParseReference(strings.TrimSuffix(repository, "/") + "/x")
		if err != nil {
			return fmt.Errorf("%q must be a host or the start of a path, with no tag or *, such as nvcr.io/nvidia or docker.io/library/redis", repository)
		}
		e.Repositories[i] = strings.TrimSuffix(ref.Repository, "x")
	}
	for i := range e.Keys {
		var err error
		if e.Keys[i].parsed, err = sign.ParsePublicKey([]byte(e.Keys[i].PublicKey)); err != nil {
			return fmt.Errorf("publicKey must be the key's text, after \"|\": %w", err)
		}
	}
	for i, id := range e.Identities {
		if id.Issuer == "" || (id.Identity == "") == (id.IdentityRegexp == "") {
			return errors.New("an identity needs its issuer, and either identity or identityRegexp")
		}
		expression := regexp.QuoteMeta(id.Identity) + id.IdentityRegexp
		_, err := regexp.Compile(expression) // alone first: "a)|(b" would break out of the anchors
		if err == nil {
			e.Identities[i].pattern, err = regexp.Compile(`^(?:` + expression + `)$`)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// signers are those of one repository.
type signers struct {
	keys       []key
	identities []identity
}

// signersOf matches whole path segments, so ghcr.io/a does not cover ghcr.io/ab.
func (p Policy) signersOf(repository string) signers {
	var s signers
	for _, e := range p.entries {
		if slices.ContainsFunc(e.Repositories, func(prefix string) bool { return strings.HasPrefix(repository+"/", prefix) }) {
			s.keys, s.identities = append(s.keys, e.Keys...), append(s.identities, e.Identities...)
		}
	}
	return s
}

func (s signers) any() bool { return len(s.keys)+len(s.identities) > 0 }

func (s signers) publicKeys() []*sign.PublicKey {
	var keys []*sign.PublicKey
	for _, k := range s.keys {
		keys = append(keys, k.parsed)
	}
	return keys
}

// find returns the name, which may be empty, of the entry for a signer.
func (s signers) find(keyless bool, issuer, who string) (name string, found bool) {
	for _, k := range s.keys {
		if !keyless && k.parsed.Fingerprint() == who {
			return k.Name, true
		}
	}
	for _, id := range s.identities {
		if keyless && id.Issuer == issuer && id.pattern.MatchString(who) {
			return id.Name, true
		}
	}
	return "", false
}
