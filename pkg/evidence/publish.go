package evidence

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
)

// Publish pushes the bundle, its signatures and its GPUs' reports to a repository, such as
// ghcr.io/you/aicr-evidence, under a tag that is unique to its content, and
// under the reference's own tag if it has one. Doing it again changes nothing.
// Once it has succeeded, [Bundle.Pointer] leads to evidence that verifies.
func (b *Bundle) Publish(ctx context.Context, reference string, registry Registry) (warnings []string, err error) {
	ref, err := oci.ParseDestination(reference)
	if err != nil {
		return nil, err
	}
	signatures, referrers, err := b.portable()
	if err != nil {
		return nil, err
	}
	client, repo, err := connect(ctx, ref, registry)
	if err != nil {
		return nil, err
	}
	unlisted, err := b.push(ctx, repo, referrers)
	if err != nil {
		return nil, unavailable(err)
	}
	b.signatures, b.registry = signatures, registry
	b.home = oci.Reference{Repository: ref.Repository, Tag: b.tag(), Digest: b.Digest()}
	for i, s := range signatures {
		s.pushedAs = referrers[i].Digest()
	}
	warnings = warnUnlisted(unlisted)
	if unlisted != nil && len(b.gpuSets) > 0 {
		warnings = append(warnings, "no verifier will find GPU reports that are not listed. Publish to a new repository, or to one whose tags can move.")
	}
	if ref.Tag != "" && ref.Tag != b.tag() {
		if err := repo.Tag(ctx, b.artifact.Manifest, ref.Tag); err != nil {
			warnings = append(warnings, fmt.Sprintf("the tag %s was not set, and the pointer does not need it: %v", ref.Tag, err))
		}
	}
	if !repo.Anonymous() && b.isPrivate(ctx, client) {
		warnings = append(warnings, fmt.Sprintf("%s cannot be pulled anonymously, so a pull request's check cannot verify it. "+
			"Make the repository public; a new GHCR package is private until its settings say otherwise.", ref.Repository))
	}
	return warnings, nil
}

func unavailable(err error) error { return markedError{err, ErrUnavailable} }

func connect(ctx context.Context, ref oci.Reference, registry Registry) (*oci.Client, *oci.Repository, error) {
	client, err := oci.NewClient(oci.Options(registry))
	if err != nil {
		return nil, nil, err
	}
	repo, err := client.Open(ctx, ref, oci.Push)
	if err != nil {
		return nil, nil, unavailable(err)
	}
	return client, repo, nil
}

// portable returns the signatures that are worth copying, and the artifacts
// of those and then of the GPUs' reports. If all are bad, the copy could never verify.
func (b *Bundle) portable() (signatures []*signature, referrers []*oci.Artifact, err error) {
	if b.artifact == nil {
		return nil, nil, b.checkOurs()
	}
	bad := cmp.Or(b.unread...)
	for _, s := range b.signatures {
		if err := b.sound(s); err != nil {
			bad = err
			continue
		}
		referrer, err := b.wrapped(s)
		if err != nil {
			return nil, nil, err
		}
		signatures, referrers = append(signatures, s), append(referrers, referrer)
	}
	if len(signatures) == 0 && bad != nil {
		return nil, nil, bad
	}
	if err := firstOutage(b.gpuUnread); err != nil {
		return nil, nil, err // the copy would lack reports without saying so
	}
	reports, err := b.gpuReferrers(b.gpuSets)
	return signatures, append(referrers, reports...), err
}

// push puts the bundle's manifest and the referrers at once, which the OCI
// specification allows. A registry that wants the subject first gets a second try.
func (b *Bundle) push(ctx context.Context, repo *oci.Repository, referrers []*oci.Artifact) (unlisted, err error) {
	if err := repo.Upload(ctx, append([]*oci.Artifact{b.artifact}, referrers...)...); err != nil {
		return nil, err
	}
	var tagErr error
	var tagging sync.WaitGroup
	tagging.Go(func() { tagErr = repo.Tag(ctx, b.artifact.Manifest, b.tag()) })
	unlisted, err = b.refer(ctx, repo, referrers...)
	tagging.Wait()
	if tagErr == nil && oci.IsRefusal(err) {
		return b.refer(ctx, repo, referrers...)
	}
	return unlisted, cmp.Or(tagErr, err)
}

// refer puts uploaded referrers. unlisted is why they are in no list.
func (b *Bundle) refer(ctx context.Context, repo *oci.Repository, referrers ...*oci.Artifact) (unlisted, err error) {
	var pending []*oci.Manifest
	for _, r := range referrers {
		listed, err := repo.Refer(ctx, r.Manifest)
		if err != nil {
			return nil, err
		}
		if !listed {
			pending = append(pending, r.Manifest)
		}
	}
	if len(pending) == 0 {
		return nil, nil
	}
	// The list's tag may be immutable, and then no second try would do better.
	err = repo.List(ctx, b.Digest(), pending...)
	if oci.IsRefusal(err) {
		return err, nil
	}
	return nil, err
}

func warnUnlisted(why error) []string {
	if why == nil {
		return nil
	}
	return []string{fmt.Sprintf("the signature was pushed but not listed (%v). The pointer names it, so it verifies; cosign, and a bare reference, will not find it.", why)}
}

func (b *Bundle) isPrivate(ctx context.Context, client *oci.Client) bool {
	repo, err := client.Open(ctx, b.home, oci.PullAnonymously)
	if err == nil {
		_, err = repo.Manifest(ctx, b.Digest())
	}
	cause := oci.CauseOf(err)
	return cause == oci.Unauthorized || cause == oci.Forbidden || cause == oci.NotFound
}

// Attach signs a further statement about a bundle that is in a registry, such
// as an SBOM, and attaches it there. It returns the digest of the new manifest.
// Verification passes over such statements.
func (b *Bundle) Attach(ctx context.Context, signer Signer, predicateType string, predicate json.RawMessage) (string, error) {
	if b.home.Repository == "" {
		return "", errors.New("the bundle is in no registry: run \"aicr evidence publish\", then give its pointer")
	}
	if predicateType == b.predicateType {
		return "", errors.New("a statement of the evidence's own type would be a signature: use Sign")
	}
	payload, err := json.Marshal(newStatement(predicateType, predicate, newSubject(folderName, b.Digest())))
	if err != nil {
		return "", err
	}
	data, err := signer.Sign(ctx, payload)
	if err != nil {
		return "", err
	}
	referrer, err := b.referrer(predicateType, data)
	if err != nil {
		return "", err
	}
	if err := b.attach(ctx, referrer); err != nil {
		return "", err
	}
	return referrer.Digest(), nil
}

// attach adds referrers at the bundle's home. No pointer names them, so they are lost unless they are listed.
func (b *Bundle) attach(ctx context.Context, referrers ...*oci.Artifact) error {
	b.attaching.Lock()
	defer b.attaching.Unlock()
	_, repo, err := connect(ctx, b.home, b.registry)
	if err != nil {
		return err
	}
	if err := repo.Upload(ctx, referrers...); err != nil {
		return unavailable(err)
	}
	if err := errors.Join(b.refer(ctx, repo, referrers...)); err != nil {
		return unavailable(err)
	}
	return nil
}

// Archive returns the bundle, its signatures and its GPUs' reports as the tar of an OCI layout.
// It verifies with no network, and publishes with its digest unchanged.
func (b *Bundle) Archive() ([]byte, error) {
	if err := firstOutage(b.unread); err != nil {
		return nil, err // the copy would lack a signature without saying so
	}
	_, referrers, err := b.portable()
	if err != nil {
		return nil, err
	}
	return oci.WriteLayout(b.artifact, b.tag(), referrers)
}
