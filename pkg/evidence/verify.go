package evidence

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/sign"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// clockSkew is how far ahead of ours a contributor's clock may be.
const clockSkew = time.Hour

// bundlesAtOnce is how many of a pointer's bundles are fetched together.
const bundlesAtOnce = 4

// Verifier verifies evidence. It is safe for concurrent use.
type Verifier struct {
	// Policy says whom to trust and what to accept. If it is nil, nobody is trusted.
	Policy *Policy
	// Recipe is the current recipe. If it is nil, freshness is not checked, and
	// the evidence is only as good as the recipe that its signer chose.
	Recipe   *recipe.Recipe
	Registry Registry
	// TrustedRoot is the path of a Sigstore trusted root. If it is empty and a
	// keyless signature matters, the public Sigstore's is fetched through TUF.
	TrustedRoot string
	// Now is the time that ages are counted to; the clock's if zero.
	Now time.Time
	// Cluster, if it is set, leaves out the evidence of other clusters. It is an error if none is left.
	Cluster string
	// All fetches every bundle of a pointer, even those that it lists as older than the one that decides.
	All bool
	// Audit also reads the audit that is attached to the bundle that decides.
	Audit bool
}

// Verify verifies a pointer file, a registry reference, a folder or a .tar
// archive. An error means bad input; all else is in the Result.
func (v Verifier) Verify(ctx context.Context, input string) (*Result, error) {
	targets, err := resolveInput(input)
	if err != nil {
		return nil, err
	}
	return v.verify(ctx, targets)
}

// VerifyPointer verifies the attestations of a pointer. The newest trusted one
// for the current recipe decides, else the newest trusted one. Where they name
// clusters, that holds for each, and one cluster's pass hides no other's failure.
func (v Verifier) VerifyPointer(ctx context.Context, p *Pointer) (*Result, error) {
	if err := p.validate(); err != nil {
		return nil, err
	}
	return v.verify(ctx, p.targets(""))
}

// verification is one call of a Verifier.
type verification struct {
	*compiledPolicy
	client  *oci.Client
	now     time.Time
	all     bool
	cluster string
	current *recipe.Recipe
	digest  string // of current

	root       *sign.Root // the one that the user named
	publicRoot func() (*sign.Root, error)
}

func (v Verifier) start(ctx context.Context) (*verification, error) {
	run := &verification{
		now: cmp.Or(v.Now, time.Now()), all: v.All, cluster: v.Cluster, current: v.Recipe,
		publicRoot: sync.OnceValues(func() (*sign.Root, error) { return sign.PublicRoot(ctx) }),
	}
	var err error
	if run.compiledPolicy, err = compile(v.Policy); err != nil {
		return nil, err
	}
	if run.client, err = oci.NewClient(oci.Options(v.Registry)); err != nil {
		return nil, err
	}
	if v.Recipe != nil {
		run.digest = v.Recipe.Digest()
	}
	if v.TrustedRoot != "" {
		run.root, err = sign.LoadRoot(v.TrustedRoot)
	}
	return run, err
}

func (v Verifier) verify(ctx context.Context, targets []target) (*Result, error) {
	run, err := v.start(ctx)
	if err != nil {
		return nil, err
	}
	defer run.client.Close()
	candidates, err := run.gather(ctx, targets)
	if err != nil {
		return nil, err
	}
	wanted, err := run.ofWanted(candidates)
	if err != nil {
		return nil, err
	}
	decides := run.decide(wanted)
	r := decides.result
	if v.Audit && r.Predicate != nil {
		r.Audit = run.audit(ctx, decides.bundle)
	}
	if left := len(targets) - len(candidates); left > 0 {
		r.skip("pointer", fmt.Sprintf("%d of its %d bundles were not fetched, since it lists them as older", left, len(targets)))
	}
	return r, nil
}

// gather verifies a pointer's bundles in its order, but for those that cannot
// decide. The first goes alone, since it mostly makes all others needless.
func (v *verification) gather(ctx context.Context, targets []target) ([]candidate, error) {
	var done, waiting []candidate
	for i, t := range targets {
		waiting = append(waiting, candidate{target: t, place: i})
	}
	for size := 1; len(waiting) > 0; size = bundlesAtOnce {
		batch := waiting[:min(size, len(waiting))]
		var g errgroup.Group
		for i := range batch {
			g.Go(func() error { return v.one(ctx, &batch[i]) })
		}
		if err := g.Wait(); err != nil {
			return nil, err
		}
		done = append(done, batch...)
		waiting = slices.DeleteFunc(waiting[len(batch):], func(c candidate) bool {
			return !v.all && slices.ContainsFunc(done, func(newer candidate) bool { return v.supersedes(newer, c) })
		})
	}
	return done, nil
}

// one verifies one bundle. It goes on past an untrusted signer, so that a
// maintainer sees what trusting them would bring.
func (v *verification) one(ctx context.Context, c *candidate) error {
	t := c.target
	r := &Result{Outcome: Passed, Location: t.path, Digest: t.ref.Digest}
	c.result = r
	if t.ref.Repository != "" {
		r.Location = oci.Reference{Repository: t.ref.Repository, Tag: t.ref.Tag}.String()
		if !v.allows(t.ref.Repository) {
			r.fail("fetch", Disallowed, "%s is not among the policy's registries, so it was not contacted", t.ref.Repository)
			return nil
		}
		if t.ref.Digest == "" {
			r.warnf("a tag can be moved to other evidence; a digest or a pointer cannot")
		}
	}
	v.checkRevoked(r, t.ref.Digest)
	if r.Outcome == Revoked {
		return nil
	}
	switch err := c.open(ctx, v.client); {
	case errors.Is(err, ErrInvalid):
		r.failOn("files", err)
		return nil
	case errors.Is(err, ErrUnavailable):
		r.failOn("fetch", err)
		return nil
	case err != nil:
		return err
	}
	b := c.bundle
	r.Digest = b.Digest()
	r.pass("files", "all %d match the manifest, and there is no other", len(b.predicate.Files))

	v.checkSigners(r, t, b)
	v.checkRevoked(r, b.digests()...)
	if r.Outcome == Tampered {
		return nil
	}
	contents, err := b.Contents()
	if err != nil {
		r.failOn("replay", err)
		return nil
	}
	r.Predicate, r.Recipe, r.Contents = &b.predicate, contents.Recipe, contents
	return v.judge(r, b)
}

// digests are all that a policy may revoke this bundle by. Those of its
// snapshot keep a withdrawn run from coming back in a new bundle.
func (b *Bundle) digests() []string {
	p := b.predicate
	all := []string{b.Digest(), p.Snapshot.Digest, p.Snapshot.SourceDigest, p.Snapshot.DefaultDigest, p.Recipe.Digest}
	if b.artifact == nil { // only its signatures know what it was pushed as
		for _, s := range b.signatures {
			for _, sub := range s.statement.Subject {
				all = append(all, sub.Digest.SHA256)
			}
		}
	}
	return all
}

func (v *verification) checkRevoked(r *Result, digests ...string) {
	if i := slices.IndexFunc(digests, v.revokes); i >= 0 {
		r.fail("revocation", Revoked, "the policy revokes sha256:%s", oci.Hex(digests[i]))
	}
}
