package evidence

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"golang.org/x/sync/errgroup"

	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/sign"
)

const (
	// maxAudits is how many of a bundle's audits are opened, newest first.
	maxAudits = 8
	// annotationCreated tells which those are. It must be the time that was signed.
	annotationCreated = "org.opencontainers.image.created"
	maxSignerBytes    = 200
)

func isAudit(annotations map[string]string) bool {
	return annotations[annotationPredicate] == AuditType
}

// dateAudit annotates an audit that is about to be attached, and refuses one that no reader would take.
func (b *Bundle) dateAudit(annotations map[string]string, data []byte) error {
	if !isAudit(annotations) {
		return nil
	}
	_, summary, err := b.parseAudit(data)
	if err != nil {
		return fmt.Errorf("the audit cannot be attached: %w", err)
	}
	annotations[annotationCreated] = summary.created()
	return nil
}

// created sorts as text.
func (s *AuditSummary) created() string {
	return s.AuditedAt.UTC().Format("2006-01-02T15:04:05.000Z07:00")
}

var errAuditTooLarge = errors.New("it is larger than the 1 MiB allowed")

// parseAudit's errors quote nothing of the audit.
func (b *Bundle) parseAudit(data []byte) (*sign.Signature, *AuditSummary, error) {
	if len(data) > maxSignatureBytes {
		return nil, nil, errAuditTooLarge
	}
	s, err := sign.Parse(data)
	if err != nil {
		return nil, nil, errors.New("it is no Sigstore bundle that can be read")
	}
	signed, err := parseStatement(s.Statement)
	if err != nil || signed.PredicateType != AuditType || !signed.names(b.Digest()) {
		return nil, nil, errors.New("it is no audit of this bundle")
	}
	var predicate struct{ Summary AuditSummary }
	if json.Unmarshal(signed.Predicate, &predicate) != nil || !predicate.Summary.consistent() {
		return nil, nil, errors.New("its summary is unreadable, or contradicts itself")
	}
	return s, &predicate.Summary, nil
}

// Audit returns the newest audit that is attached to a bundle in a registry, or
// nil. It trusts nobody: [Verifier.Audit] applies a policy.
func (b *Bundle) Audit(ctx context.Context) *Audit {
	v, err := Verifier{Registry: b.registry}.start(ctx)
	if err != nil {
		return &Audit{Notes: []string{err.Error()}}
	}
	defer v.client.Close()
	return v.audit(ctx, b)
}

func (v *verification) audit(ctx context.Context, b *Bundle) *Audit {
	if b.home.Repository == "" {
		return nil
	}
	repo, err := v.client.Open(ctx, b.home, oci.Pull)
	var listed []v1.Descriptor
	if err == nil {
		listed, err = listAudits(ctx, repo, b.Digest())
	}
	if err != nil {
		return &Audit{Notes: []string{"whether there is one is not known: " + err.Error()}}
	}
	if len(listed) == 0 {
		return nil
	}

	chosen, notes := &Audit{}, []string(nil)
	for i, d := range listed {
		if i == maxAudits {
			notes = append(notes, fmt.Sprintf("%d older ones were not opened", len(listed)-i))
			break
		}
		a, err := v.openAudit(ctx, repo, b, d)
		if err != nil {
			notes = append(notes, fmt.Sprintf("passed over the audit %s: %v", short(d.Digest.String()), err))
			if oci.CauseOf(err) == oci.Stalled {
				break
			}
			continue
		}
		if a.Trusted && chosen.Summary != nil {
			notes = append(notes, "a newer one is not trusted")
		}
		if a.Trusted || chosen.Summary == nil {
			chosen = a
		}
		if a.Trusted || !v.namesAnyone() {
			break
		}
	}
	chosen.Notes = notes
	return chosen
}

func (v *verification) namesAnyone() bool { return len(v.Keys)+len(v.Identities) > 0 }

// listAudits puts the newest first. It opens only the manifests whose annotations the list dropped.
func listAudits(ctx context.Context, repo *oci.Repository, digest string) ([]v1.Descriptor, error) {
	listed, err := repo.Referrers(ctx, digest)
	if err != nil {
		return nil, err
	}
	g, ctx := errgroup.WithContext(ctx)
	g.SetLimit(8)
	for i, d := range listed {
		if d.Annotations[annotationPredicate] != "" {
			continue
		}
		g.Go(func() error {
			m, err := repo.Manifest(ctx, d.Digest.String())
			if err == nil && isAudit(m.Annotations) {
				listed[i].Annotations = map[string]string{annotationPredicate: AuditType, annotationCreated: m.Annotations[annotationCreated]}
			}
			if oci.CauseOf(err) == oci.NotFound { // a list outlives what was deleted
				return nil
			}
			return err
		})
	}
	if err := g.Wait(); err != nil {
		return nil, err
	}
	listed = slices.DeleteFunc(listed, func(d v1.Descriptor) bool { return !isAudit(d.Annotations) })
	slices.SortStableFunc(listed, func(a, b v1.Descriptor) int {
		return cmp.Compare(b.Annotations[annotationCreated], a.Annotations[annotationCreated])
	})
	return listed, nil
}

func (v *verification) openAudit(ctx context.Context, repo *oci.Repository, b *Bundle, d v1.Descriptor) (*Audit, error) {
	m, err := repo.Manifest(ctx, d.Digest.String())
	switch {
	case err != nil:
		return nil, err
	case len(m.Layers) != 1:
		return nil, errors.New("it does not have one layer")
	case m.Layers[0].Size > maxSignatureBytes:
		return nil, errAuditTooLarge
	}
	data, err := repo.Blob(ctx, m.Layers[0])
	if err != nil {
		return nil, err
	}
	s, summary, err := b.parseAudit(data)
	switch {
	case err != nil:
		return nil, err
	case summary.created() != d.Annotations[annotationCreated]: // or an old one could be listed again as the newest
		return nil, errors.New("it is listed with another date than it was signed with")
	case summary.AuditedAt.After(v.now.Add(clockSkew)): // or it would outrank every later one
		return nil, errors.New("its date, " + summary.AuditedAt.UTC().Format(time.DateOnly) + ", is in the future")
	}
	a := &Audit{Summary: summary, Signer: fmt.Sprintf("%.*s", maxSignerBytes, describe(s.Issuer, s.Identity))}
	return a, v.judgeAuditor(a, s, b)
}

// judgeAuditor fails on a signature that is false, or that may be trusted and cannot be checked.
func (v *verification) judgeAuditor(a *Audit, s *sign.Signature, b *Bundle) error {
	a.Distrust = "the policy does not name its signer"
	if !v.namesAnyone() {
		a.Distrust = "no key or policy says whom to trust"
	}
	root := v.root
	if s.Keyless() && len(v.Identities) == 0 {
		a.Signer += ", unproven"
		return nil
	}
	if s.Keyless() && root == nil {
		var err error
		if root, err = v.publicRoot(); err != nil {
			return err
		}
	}
	proof, err := s.Verify(v.keys, root)
	if errors.Is(err, sign.ErrUnknownKey) {
		a.Signer += ", unproven"
		return nil
	}
	if err != nil {
		return errors.New("its signature is bad")
	}
	standing := v.standingOf(proof, v.topicOf(b), v.now)
	signer := ProvenSigner{Identity: proof.Identity, Issuer: proof.Issuer, Name: standing.name}
	a.Signer, a.Trusted = fmt.Sprintf("%.*s", maxSignerBytes, signer), standing.trusted
	switch {
	case standing.trusted:
		a.Distrust = ""
	case standing.excluded != "":
		a.Distrust = "its signer " + standing.excluded
	}
	return nil
}
