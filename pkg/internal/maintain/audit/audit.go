// Package audit tells of each image who signed it, who built it and which known
// flaws it has. It links Syft and runs Grype, so only aicr-bom may import it.
package audit

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/aicr-toolkit/aicr/pkg/internal/maintain/scan"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/sign"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/imageref"
)

// Target is an image to audit.
type Target struct {
	// Ref is the name that the policy and VEX statements go by. Without a digest, its tag is resolved.
	Ref imageref.Ref
	// From is the repository to pull from: Ref's own, or a mirror.
	From string
	// Guessed is set if it ran, and no node told with which digest.
	Guessed bool
}

// Unnamed stands for images that are there, and that the input cannot name.
type Unnamed struct{ Name, Why string }

// Auditor audits images.
type Auditor struct {
	Client  *oci.Client
	Scanner *scan.Scanner
	Grype   *Grype
	Policy  Policy
	VEX     *VEX
	// Root is asked for only when a certificate names a signer whom the policy trusts.
	Root func() (*sign.Root, error)
	Jobs int
	// Platforms are those to scan of an image that has several. If there are none, it is all for Linux.
	Platforms []string
	// Progress is called, concurrently, as each image is done.
	Progress func(done, of int, image *Image)
}

// job is an image in the making.
type job struct {
	Image
	Target
	repo     *oci.Repository // nil if the image is not to be had
	manifest *oci.Manifest
}

// Run fails only if it is interrupted: all else is in the report.
func (a *Auditor) Run(ctx context.Context, targets []Target, unnamed []Unnamed) (*Report, error) {
	r := &Report{
		SchemaVersion: 1, Database: a.Grype.Database,
		PolicyDigest: a.Policy.digest, VEXDigests: a.VEX.digests,
	}
	r.Summary.AuditedAt = time.Now().UTC().Truncate(time.Millisecond)
	jobs := a.locate(ctx, targets)

	var group errgroup.Group
	var done atomic.Int32
	group.SetLimit(a.Jobs)
	contents := map[string]func() inside{} // by digest, which several repositories may hold
	for _, j := range jobs {
		if j.repo != nil && contents[j.Digest] == nil {
			contents[j.Digest] = sync.OnceValue(func() inside { return a.lookInside(ctx, j) })
		}
		look := contents[j.Digest]
		group.Go(func() error {
			if j.repo != nil {
				a.checkSigners(ctx, j)
				a.record(&j.Image, look())
			}
			j.conclude()
			if ctx.Err() == nil {
				a.Progress(int(done.Add(1)), len(jobs), &j.Image)
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}

	for _, j := range jobs {
		r.Images = append(r.Images, j.Image)
	}
	for _, u := range unnamed {
		image := Image{Name: u.Name, Signature: Signature{State: NotChecked}}
		image.gap("not audited, since "+u.Why, nil)
		image.conclude()
		r.Images = append(r.Images, image)
	}
	r.conclude()
	return r, nil
}

// locate gives each target its digest, and makes one job of those that then are the same.
func (a *Auditor) locate(ctx context.Context, targets []Target) []*job {
	all := make([]*job, len(targets))
	var group errgroup.Group
	group.SetLimit(8)
	for i, t := range targets {
		j := &job{Target: t, Image: Image{Name: t.Ref.Repository(), Digest: t.Ref.Digest, Signature: Signature{State: NotChecked}}}
		if t.Ref.Tag != "" {
			j.Tags = []string{t.Ref.Tag}
		}
		all[i] = j
		group.Go(func() error {
			if err := a.open(ctx, j); err != nil {
				j.gap("not fetched", err)
			}
			return nil
		})
	}
	_ = group.Wait() // each error is kept with its image

	var jobs []*job
	for _, j := range all {
		i := slices.IndexFunc(jobs, func(o *job) bool { return j.repo != nil && o.repo != nil && o.Name == j.Name && o.Digest == j.Digest })
		if i < 0 {
			jobs = append(jobs, j)
			continue
		}
		jobs[i].Tags = slices.Compact(slices.Sorted(slices.Values(append(jobs[i].Tags, j.Tags...))))
		jobs[i].Guessed = jobs[i].Guessed || j.Guessed
	}
	for _, j := range jobs {
		if j.Guessed && j.repo != nil {
			j.gap("a pod's node did not tell which digest it runs, so this is what its tag points to now", nil)
		}
	}
	return jobs
}

func (a *Auditor) open(ctx context.Context, j *job) error {
	ref, err := oci.ParseReference(oci.Reference{Repository: j.From, Tag: j.Target.Ref.Tag, Digest: j.Digest}.String())
	if err != nil {
		return err
	}
	id := cmp.Or(ref.Digest, ref.Tag)
	if id == "" {
		return errors.New("it has neither a tag nor a digest")
	}
	repo, err := a.Client.Open(ctx, ref, oci.Pull)
	if err != nil {
		return err
	}
	manifest, err := repo.Manifest(ctx, id)
	if err != nil {
		return err
	}
	j.repo, j.manifest, j.Digest = repo, manifest, manifest.Digest()
	j.Target.Ref.Digest = j.Digest
	return nil
}

func (a *Auditor) record(i *Image, in inside) {
	i.Platforms, i.Packages, i.Gaps = in.platforms, in.packages, append(i.Gaps, in.gaps...)
	if !in.matched {
		return
	}
	for _, v := range in.vulnerabilities {
		if v.VEX = a.VEX.rulesOut(i, v); v.VEX != "" {
			i.RuledOut = append(i.RuledOut, v)
		} else {
			i.Vulnerabilities = append(i.Vulnerabilities, v)
		}
	}
	i.Counts = count(i.Vulnerabilities)
}
