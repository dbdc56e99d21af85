package evidence

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	intoto "github.com/in-toto/attestation/go/v1"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/jsondoc"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
)

// cosignStatementType is the older type that "cosign attest" still writes.
const cosignStatementType = "https://in-toto.io/Statement/v0.1"

// statement is an in-toto statement. The library's type is written by
// protojson, whose spacing is random on purpose; ours must be reproducible.
type statement struct {
	Type          string          `json:"_type"`
	Subject       []subject       `json:"subject"`
	PredicateType string          `json:"predicateType"`
	Predicate     json.RawMessage `json:"predicate"`
}

type subject struct {
	Name   string `json:"name"`
	Digest struct {
		SHA256 string `json:"sha256"`
	} `json:"digest"`
}

func newSubject(name, digest string) subject {
	s := subject{Name: name}
	s.Digest.SHA256 = oci.Hex(digest)
	return s
}

func newStatement(predicateType string, predicate []byte, subjects ...subject) statement {
	return statement{Type: intoto.StatementTypeUri, Subject: subjects, PredicateType: predicateType, Predicate: predicate}
}

func parseStatement(data []byte) (statement, error) {
	var s statement
	if err := json.Unmarshal(data, &s); err != nil {
		return s, fmt.Errorf("not an in-toto statement: %w", err)
	}
	if s.Type != intoto.StatementTypeUri && s.Type != cosignStatementType {
		return s, fmt.Errorf("not an in-toto statement: its _type is %q", s.Type)
	}
	return s, nil
}

func (s statement) names(digest string) bool {
	return slices.ContainsFunc(s.Subject, func(sub subject) bool { return sub.Digest.SHA256 == oci.Hex(digest) })
}

// statement is what a signer of this bundle signs. No subject names a
// registry, so a signature stays good wherever the bundle is copied.
func (b *Bundle) statement() statement {
	p := b.predicate
	return newStatement(b.predicateType, b.signed, newSubject(folderName, b.Digest()),
		newSubject("recipe:"+p.Recipe.Name, p.Recipe.Digest), newSubject(snapshotFile, p.Snapshot.Digest))
}

// covers checks that a signed statement is about this bundle and says what the
// bundle says. The manifest's digest binds everything, so the other two
// subjects may be missing, as they are when cosign co-signs.
func (b *Bundle) covers(s statement) error {
	if b.artifact != nil && !s.names(b.Digest()) {
		return errors.New("it is for other content: the bundle was changed after signing, or the signature was moved from another")
	}
	if !jsondoc.Same(s.Predicate, b.signed) {
		return errors.New("what it says differs from what the bundle says")
	}
	if b.byNVIDIA() || len(b.unknown) > 0 || isLaterType(s.PredicateType) { // these may have more subjects
		return nil
	}
	own := b.statement()
	for _, sub := range s.Subject {
		if !own.names(sub.Digest.SHA256) {
			return fmt.Errorf("its subject %q is not this bundle's", sub.Name)
		}
	}
	return nil
}
