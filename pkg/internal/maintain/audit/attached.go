package audit

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/in-toto/in-toto-golang/in_toto"

	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/sign"
)

const (
	// maxAttached bounds one signature or attestation. What is larger is an SBOM, as a rule.
	maxAttached = 4 << 20

	cosignPredicate = "https://sigstore.dev/cosign/sign/v1"
	cosignPayload   = "cosign container image signature"

	formBundle = "bundle"
	formTag    = "tag"
)

// attached is a signature or an attestation that was found beside an image. Nothing in it is checked yet.
type attached struct {
	*sign.Signature
	form          string
	predicateType string   // cosignPredicate for a signature, in either form
	subjects      []string // the digests that it says it is about
	predicate     json.RawMessage
}

// eachAttached calls use with all that the image has in either form. It goes
// on past what it cannot read, so that a bad signature does not hide a good one.
func eachAttached(ctx context.Context, repo *oci.Repository, digest string, use func(attached)) (unread []error) {
	read := func(form string, layer v1.Descriptor, parse func([]byte) (attached, error)) {
		if layer.Size > maxAttached {
			return
		}
		data, err := repo.Blob(ctx, layer)
		var a attached
		if err == nil {
			a, err = parse(data)
		}
		if err != nil {
			unread = append(unread, fmt.Errorf("%.19s: %w", layer.Digest, err))
			return
		}
		a.form = form
		use(a)
	}
	// Or a registry that stalls would cost its timeout for each of a long list.
	stalled := func() bool { return len(unread) > 0 && oci.CauseOf(unread[len(unread)-1]) == oci.Stalled }
	layersOf := func(id string) (*oci.Manifest, []v1.Descriptor) {
		m, err := repo.Manifest(ctx, id)
		if err == nil && len(m.Layers) > oci.MaxReferrers {
			err = fmt.Errorf("%s has more than %d layers", id, oci.MaxReferrers)
		}
		if err == nil {
			return m, m.Layers
		}
		if oci.CauseOf(err) != oci.NotFound {
			unread = append(unread, err)
		}
		return nil, nil
	}

	listed, err := repo.Referrers(ctx, digest)
	if err != nil {
		unread = append(unread, err)
	}
	for _, d := range listed { // each is opened, since lists get the types wrong
		if stalled() {
			return unread
		}
		m, layers := layersOf(d.Digest.String())
		isBundle := len(layers) == 1 && strings.HasPrefix(string(layers[0].MediaType), "application/vnd.dev.sigstore.bundle")
		if isBundle && mayMatter(m.Annotations["dev.sigstore.bundle.predicateType"]) {
			read(formBundle, layers[0], func(data []byte) (attached, error) { return withStatement(sign.Parse(data)) })
		}
	}
	for _, suffix := range []string{".sig", ".att"} {
		_, layers := layersOf("sha256-" + oci.Hex(digest) + suffix)
		for _, layer := range layers {
			switch {
			case stalled():
				return unread
			case suffix == ".sig":
				read(formTag, layer, func(data []byte) (attached, error) { return parseSimpleSigning(data, layer.Annotations) })
			case mayMatter(layer.Annotations["predicateType"]):
				read(formTag, layer, func(data []byte) (attached, error) { return withStatement(sign.ParseAttLayer(data, layer.Annotations)) })
			}
		}
	}
	return unread
}

// mayMatter spares fetching what says that it is something else. cosign 3 calls every attestation a signature.
func mayMatter(annotated string) bool {
	return annotated == "" || annotated == cosignPredicate || isProvenance(annotated)
}

func withStatement(s *sign.Signature, err error) (attached, error) {
	if err != nil {
		return attached{}, err
	}
	var statement struct {
		in_toto.StatementHeader
		Predicate json.RawMessage `json:"predicate"`
	}
	err = json.Unmarshal(s.Statement, &statement)
	if err != nil || !slices.Contains([]string{in_toto.StatementInTotoV01, in_toto.StatementInTotoV1}, statement.Type) {
		return attached{}, errors.New("it holds no in-toto statement")
	}
	a := attached{Signature: s, predicateType: statement.PredicateType, predicate: statement.Predicate}
	for _, subject := range statement.Subject {
		a.subjects = append(a.subjects, "sha256:"+subject.Digest["sha256"])
	}
	return a, nil
}

// parseSimpleSigning ignores the repository that the payload names, as cosign does: a mirror has another.
func parseSimpleSigning(data []byte, annotations map[string]string) (attached, error) {
	var payload struct {
		Critical struct {
			Type  string
			Image struct {
				Digest string `json:"docker-manifest-digest"`
			}
		}
	}
	if json.Unmarshal(data, &payload) != nil || payload.Critical.Type != cosignPayload {
		return attached{}, errors.New("it is no cosign signature of an image")
	}
	s, err := sign.ParseSigLayer(data, annotations)
	return attached{Signature: s, predicateType: cosignPredicate, subjects: []string{payload.Critical.Image.Digest}}, err
}
