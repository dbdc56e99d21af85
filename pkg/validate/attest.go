package validate

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/deliver"
)

// AttestOptions say how [Attest] makes evidence, and where it goes.
type AttestOptions struct {
	// Dir (--emit-attestation) gets summary-bundle and pointer.yaml, in place of an earlier run's.
	Dir string
	// Signer, such as one of [evidence.NewSigner], is nil to leave the bundle unsigned.
	Signer evidence.Signer
	// Repository (--push) is one such as ghcr.io/you/aicr-evidence, or empty to push nothing.
	Repository string
	Registry   evidence.Registry
	// PointerDir, if it is set, has the pointer merged into its RECIPE.yaml too.
	PointerDir string

	// RealNames (--full) publishes names, images and registries without masking.
	RealNames bool
	// Cluster (--cluster-name) is signed into the evidence, unmasked. It may be empty.
	Cluster string
	// Time is when the bundle is made; now if zero.
	Time time.Time

	// Ready is called once the bundle is built, and before anything is written.
	// If it fails, an earlier run's evidence stays as it was. See [Options].
	Ready func() error
	// Review is called once the bundle is in Dir. If it fails, the bundle is
	// neither signed nor pushed.
	Review func(ctx context.Context) error
	// Progress is told what was written and pushed, and of warnings.
	Progress func(line string)
}

// Validate refuses a bad reference or folder, so that a long run need not find
// out at its end. It contacts nothing and leaves nothing. [Attest] calls it too.
func (o AttestOptions) Validate() error {
	if o.Dir == "" {
		return errors.New("name a folder for the evidence, such as ./out")
	}
	return cmp.Or(evidence.CheckClusterName(o.Cluster), o.destination().Check(), evidence.CheckFolder(o.Dir), deliver.CheckPointer(o.pointerPath()))
}

func (o AttestOptions) pointerPath() string { return filepath.Join(o.Dir, deliver.PointerFile) }

func (o AttestOptions) destination() deliver.Destination {
	return deliver.Destination{Repository: o.Repository, Registry: o.Registry, PointerDir: o.PointerDir, Note: inTurn(o.Progress)}
}

// Attest makes evidence of a result, whatever its verdict. A pointer is written
// only once all else has succeeded. It refuses what [CheckPublishable] does.
//
// If it returns both a bundle and an error, the bundle is in Dir with the
// signatures that it has, and "aicr evidence publish" or "sign" can finish the job.
func Attest(ctx context.Context, result *Result, o AttestOptions) (*evidence.Bundle, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	b, err := result.bundle(o)
	if err != nil {
		return nil, err
	}
	if o.Ready != nil {
		if err := o.Ready(); err != nil {
			return nil, err
		}
	}
	// Probes may have taken an hour, so an interrupt after their end does not lose them.
	if ctx.Err() != nil && !result.probesEnded {
		return nil, unfinishedError{errors.New("interrupted, so no evidence was made")}
	}
	// The run is safe on disk before any server or person is waited for.
	if err := o.replaceEarlier(b); err != nil {
		return nil, err
	}
	if ctx.Err() != nil && (o.Signer != nil || o.Repository != "") {
		return b, unfinishedError{errors.New("interrupted before the evidence was signed or pushed")}
	}
	return o.signAndPublish(ctx, b)
}

// replaceEarlier writes the bundle, or else leaves an earlier run's bundle and
// pointer as they were. That pointer is never beside this bundle, since it would be taken for this one's.
func (o AttestOptions) replaceEarlier(b *evidence.Bundle) error {
	aside := filepath.Join(o.Dir, ".aicr-earlier-pointer")
	err := os.Rename(o.pointerPath(), aside)
	if errors.Is(err, fs.ErrNotExist) {
		return b.Write(o.Dir)
	}
	if err != nil {
		return err
	}
	err = b.Write(o.Dir)
	if err != nil {
		return errors.Join(err, os.Rename(aside, o.pointerPath()))
	}
	return os.Remove(aside)
}

func (r *Result) bundle(o AttestOptions) (*evidence.Bundle, error) {
	if r == nil || r.Recipe == nil || r.Snapshot == nil || len(r.Snapshot.Lists) == 0 {
		return nil, errors.New("evidence is about a recipe on a cluster; give Run a Recipe, and a Snapshot if there is no cluster")
	}
	if err := CheckPublishable(r.Recipe, o.RealNames); err != nil {
		return nil, err
	}
	if err := checkRuleValues(r.Recipe, r.Snapshot); err != nil {
		return nil, err
	}
	return evidence.Build(evidence.Run{
		Recipe: withoutMarks(r.Recipe), Snapshot: r.Snapshot, Selection: r.selection,
		Live: r.contacted, SourceDigest: r.snapshotDigest, Source: r.source, RealNames: o.RealNames, Cluster: o.Cluster, Time: o.Time,
	})
}

func (o AttestOptions) signAndPublish(ctx context.Context, b *evidence.Bundle) (*evidence.Bundle, error) {
	if o.Review != nil {
		if err := o.Review(ctx); err != nil {
			return b, err
		}
	}
	if o.Signer != nil {
		if err := b.Sign(ctx, o.Signer); err != nil {
			return b, err
		}
		if err := b.Write(o.Dir); err != nil {
			unsigned, _ := evidence.Open(ctx, filepath.Join(o.Dir, deliver.BundleFolder), o.Registry) // nil if that is gone too
			return unsigned, err
		}
	}
	to := o.destination()
	to.Note("Wrote " + filepath.Join(o.Dir, deliver.BundleFolder) + ", " + deliver.SignedBy(b))
	return b, to.Publish(ctx, b, o.pointerPath())
}
