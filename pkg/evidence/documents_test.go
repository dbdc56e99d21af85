package evidence

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
)

func schemaPath(name string) string { return "../../docs/schemas/" + name + ".schema.json" }

func againstSchema(name string, document []byte) error {
	var doc any
	if err := yaml.Unmarshal(document, &doc); err != nil {
		return err
	}
	return must(jsonschema.NewCompiler().Compile(schemaPath(name))).Validate(doc)
}

type schemaNode struct {
	Properties map[string]schemaNode
	Items      *schemaNode
}

func (n schemaNode) paths(at string) (paths []string) {
	if n.Items != nil {
		return n.Items.paths(at)
	}
	for key := range maps.Keys(n.Properties) {
		paths = append(append(paths, at+key), n.Properties[key].paths(at+key+".")...)
	}
	return paths
}

func fieldPaths(t reflect.Type, at string) (paths []string) {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || t == reflect.TypeFor[time.Time]() {
		return nil
	}
	for f := range t.Fields() {
		key, _, _ := strings.Cut(f.Tag.Get("yaml"), ",")
		paths = append(append(paths, at+key), fieldPaths(f.Type, at+key+".")...)
	}
	return paths
}

func TestTheSchemasHaveTheCodesKeys(t *testing.T) {
	for name, typ := range map[string]reflect.Type{"policy": reflect.TypeFor[Policy](), "pointer": reflect.TypeFor[Pointer]()} {
		var root schemaNode
		require.NoError(t, json.Unmarshal(must(os.ReadFile(schemaPath(name))), &root))
		assert.ElementsMatch(t, fieldPaths(typ, ""), root.paths(""))
	}
	assert.NoError(t, againstSchema("pointer", must(signed(t, build(), newKey()).Pointer().Marshal())))
}

func TestTheCatalogsPolicy(t *testing.T) {
	data := must(os.ReadFile("../../evidence/policy.yaml"))
	require.NoError(t, againstSchema("policy", data))
	policy := must(compile(must(ParsePolicy("policy.yaml", data))))
	assert.True(t, policy.allows("ghcr.io/someone/evidence"))
	assert.False(t, policy.AllowSimulated)
}

func TestBadPolicies(t *testing.T) {
	for text, want := range map[string]string{
		"maxage: 9d":                      `unknown key "maxage"`,
		"schemaVersion: 2.0.0":            "this aicr reads 1.0.x",
		"maxAge: 90":                      "such as 90d",
		"maxAge: -1h":                     "such as 90d",
		"minSigners: -1":                  "1 or more",
		"keys: [{publicKey: cosign.pub}]": "the key's text",
		"identities: [{identity: a}]":     "needs its issuer",
		"identities: [{issuer: a}]":       "exactly one of",
		"identities: [{issuer: a, identity: b, identityRegexp: c}]":   "exactly one of",
		"identities: [{issuer: a, source: abc}]":                      "32 lower-case hex",
		"registries: ['https://registry.example']":                    "a host or a path prefix",
		"registries: ['*.example']":                                   "a host or a path prefix",
		"revoked: [sha256:abc]":                                       "a whole digest",
		"identities: [{issuer: a, identity: b, only: {until: soon}}]": "such as 2026-12-31",
		"identities: [{issuer: a, identity: b, only: {recipes: []}}]": "only.recipes is empty",
		"identities: [{issuer: a, identity: b, only: {until: null}}]": "is blank",
		"identities: [{issuer: a, identity: b, only: {to: soon}}]":    `unknown key "to"`,
		"acceptRevisions: [operator-health]":                          "operator-health@2",
	} {
		_, err := ParsePolicy("policy.yaml", []byte("\n"+text))
		assert.ErrorContains(t, err, want, text)
		assert.ErrorContains(t, err, "policy.yaml:2", text)
		assert.Error(t, againstSchema("policy", []byte(text)), text)
	}
	for text, want := range map[string]string{
		"optional:\n- probes\n- gang-schedulng":                                               `policy.yaml:3: optional: "gang-schedulng"`,
		"identities: [{issuer: a, identity: b, only: {recipes: ['h100-[']}}]":                 "names or patterns",
		"identities: [{issuer: a, identity: b, only: {from: 2026-02-01, until: 2026-01-31}}]": "is before only.from",
		"optional: [readiness]":                                    "no check or phase that can be optional",
		"identities: [{issuer: a, identityRegexp: 'x)|(.*'}]":      "error parsing regexp",
		"community: [{issuer: a, identity: someone@example.com}]":  `unknown key "identity"`,
		"maxAge: 1d\n#" + strings.Repeat("x", maxDocumentBytes+10): "1 MiB",
	} {
		_, err := ParsePolicy("policy.yaml", []byte(text))
		assert.ErrorContains(t, err, want)
	}
}

func TestAnAllowlistIsAPolicy(t *testing.T) {
	source := strings.Repeat("ab", 16)
	p := must(ParsePolicy("allowlist.yaml", []byte(`schemaVersion: 1.0.0
firstParty: [{label: ci, issuer: a, identityPattern: '^x@.+$'}]
partner: [{issuer: b, source: `+source+`}]`)))
	assert.Equal(t, []TrustedIdentity{{Name: "ci", Issuer: "a", IdentityRegexp: "^x@.+$"}, {Issuer: "b", Source: source}}, p.Identities)
}

func TestRegistriesMatchWholeSegments(t *testing.T) {
	policy := must(compile(&Policy{Registries: []string{"One.example", "two.example/Team/"}}))
	for repository, want := range map[string]bool{
		"one.example/a": true, "two.example/team": true, "two.example/team/a": true,
		"one.example.evil/a": false, "one.example:5000/a": false, "two.example/teams": false, "two.example/a/team": false,
	} {
		assert.Equal(t, want, policy.allows(repository), repository)
	}
}

func TestBadPointers(t *testing.T) {
	entry := "{bundle: {digest: '" + oci.Digest(nil) + "', oci: registry.example/e}}"
	good := "schemaVersion: 1.0.0\nrecipe: r\nfuture: key\nattestations: [" + entry + "]"
	must(ParsePointer("p.yaml", []byte(good)))
	require.NoError(t, againstSchema("pointer", []byte(good)))
	for _, tt := range [][3]string{
		{"1.0.0", "2.0.0", "p.yaml:1: schemaVersion"},
		{"recipe: r", "recipe: ../r", "p.yaml:2: recipe must be"},
		{entry, "", "lists no attestations"},
		{entry, strings.Repeat(entry+",", maxAttestations+1), "limit of 32"},
		{"sha256:e3", "sha256:", "p.yaml:4: bundle.digest"},
		{"{bundle:", "{signature: latest, bundle:", "signature must be"},
	} {
		bad := []byte(strings.Replace(good, tt[0], tt[1], 1))
		_, err := ParsePointer("p.yaml", bad)
		assert.ErrorContains(t, err, tt[2])
		assert.Error(t, againstSchema("pointer", bad), tt[2])
	}
	_, err := ParsePointer("p.yaml", []byte(strings.Replace(good, "example/e", "example/e@"+oci.Digest([]byte("x")), 1)))
	assert.ErrorContains(t, err, "different digests")
}

func TestAPointerAsOtherToolsSaveIt(t *testing.T) {
	want := signed(t, build(), newKey()).Pointer()
	for _, at := range []string{"2026-03-01 12:01:00+00:00", `"2026-03-01T12:01:00Z"`, "2026-03-01 12:01:00"} {
		text := strings.NewReplacer("2026-03-01T12:01:00Z", at, "\n", "\r\n").Replace(string(must(want.Marshal())))
		got := must(ParsePointer("p.yaml", []byte("\ufeff"+text)))
		got.Attestations[0].AttestedAt = got.Attestations[0].AttestedAt.UTC()
		assert.Equal(t, want, got)
	}
}

func TestMerge(t *testing.T) {
	pointer := func(entries ...string) *Pointer {
		p := &Pointer{Recipe: "r"}
		for _, e := range entries {
			digest, signer, signed := strings.Cut(e, " by ")
			a := Attestation{Bundle: Location{Digest: digest}}
			if signed {
				a.Signer = &NamedSigner{Identity: signer}
			}
			p.Attestations = append(p.Attestations, a)
		}
		return p
	}
	p := pointer("A")
	for _, entry := range []string{"A by x", "B by x", "A by y", "A by x"} {
		require.NoError(t, p.Merge(pointer(entry)))
	}
	assert.Equal(t, pointer("A by x", "A by y", "B by x"), p)

	for i := range maxAttestations {
		require.NoError(t, p.Merge(pointer(fmt.Sprint(i))))
	}
	assert.Len(t, p.Attestations, maxAttestations)
	assert.Equal(t, pointer("A by x", "A by y").Attestations, p.Attestations[maxAttestations-2:], "unsigned runs push out no signer's last")
	assert.ErrorContains(t, p.Merge(&Pointer{Recipe: "other"}), "not of other")
}
