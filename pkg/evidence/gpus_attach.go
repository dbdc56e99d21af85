package evidence

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/atomicfile"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/textfile"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/gpureport"
)

// GPUOptions say how reports are attached.
type GPUOptions struct {
	// Files are as NVIDIA's tools write them: JSON, or reports in hex and their chains in PEM.
	Files []string
	// Policy may name other roots than NVIDIA's. It may be nil.
	Policy *Policy
	// BeforePush, if it is set, may refuse to send that many reports to the registry.
	BeforePush func(reports int) error
}

// AttachGPUs checks reports, and only if all hold, puts them beside the bundle where it was read
// from: its folder, its archive or its registry. It returns how many it added.
// The error for a report that fails is [ErrUntrusted].
func (b *Bundle) AttachGPUs(ctx context.Context, o GPUOptions) (added int, err error) {
	reports, err := b.newGPUReports(o)
	if err != nil || len(reports) == 0 {
		return 0, err
	}
	data, err := gpureport.Marshal(reports)
	if err != nil {
		return 0, err
	}
	before := len(b.gpuSets)
	if before >= maxGPUGoes {
		return 0, errTooManyGPUs
	}
	if err := b.addGPUSet(data); err != nil {
		return 0, err
	}
	if err := b.storeGPUSet(ctx, b.gpuSets[before], o); err != nil {
		b.gpuSets = b.gpuSets[:before]
		return 0, err
	}
	return len(reports), nil
}

// KeepGPUReports adds, in memory, the reports that only another copy of this bundle has.
// It takes none from another bundle.
func (b *Bundle) KeepGPUReports(other *Bundle) error {
	if other.Digest() != b.Digest() {
		return nil
	}
	for _, set := range other.gpuSets {
		if slices.ContainsFunc(b.gpuSets, func(own gpuSet) bool { return bytes.Equal(own.data, set.data) }) {
			continue
		}
		if err := b.addGPUSet(set.data); err != nil {
			return err
		}
	}
	return nil
}

func readGPUFiles(paths []string) ([]gpureport.Named, error) {
	var files []gpureport.File
	size := 0
	for _, path := range paths {
		text, err := textfile.ReadUpTo(path, gpureport.MaxBytes)
		if err != nil {
			return nil, err
		}
		if size += len(text); size > gpureport.MaxBytes {
			return nil, errTooManyGPUs
		}
		files = append(files, gpureport.File{Name: path, Text: text})
	}
	return gpureport.Gather(files)
}

// newGPUReports checks them all, and returns those that tell something new: a GPU, or its driver.
func (b *Bundle) newGPUReports(o GPUOptions) ([]gpureport.Report, error) {
	nonce, nonceErr := b.GPUNonce()
	policy, policyErr := compile(o.Policy)
	given, readErr := readGPUFiles(o.Files)
	contents, replayErr := b.Contents()
	if err := cmp.Or(nonceErr, policyErr, readErr, replayErr); err != nil {
		return nil, err
	}
	if contents.Snapshot == nil {
		return nil, errors.New("this aicr cannot read the bundle's snapshot: upgrade")
	}
	all := b.gpuReports()
	old := len(all)
	for _, r := range given {
		all = append(all, r.Report)
	}

	seen, drivers, has := devices{}, map[[2]string]bool{}, census(contents.Snapshot.CountGPUs())
	gpus, errs := has.verify(all, policy.gpuRoots, nonce, time.Now())
	var fresh []gpureport.Report
	var faults []string
	for i, gpu := range gpus {
		withDriver := [2]string{gpu.Key, gpu.Driver}
		isNew := errs[i] == nil && (seen.add(gpu) || !drivers[withDriver])
		drivers[withDriver] = true
		switch {
		case i < old:
		case errs[i] != nil:
			faults = append(faults, fmt.Sprintf("%s: %v", given[i-old].Name, errs[i]))
		case has.mismatch(gpu.Chip) != "":
			faults = append(faults, fmt.Sprintf("%s is a mismatch: %s", given[i-old].Name, has.mismatch(gpu.Chip)))
		case isNew:
			fresh = append(fresh, all[i])
		}
	}
	if len(faults) > 0 {
		const shown = 8
		text, all := strings.Join(faults[:min(len(faults), shown)], "\n"), errors.Join(errs[old:]...)
		if errors.Is(all, gpureport.ErrNonce) || errors.Is(all, gpureport.ErrSignature) {
			text += "\nCollect them again, with the nonce of \"aicr evidence nonce\""
		}
		return nil, markedError{fmt.Errorf("nothing was attached, since %d of %d reports fail:\n%s", len(faults), len(given), text), ErrUntrusted}
	}
	return fresh, nil
}

func (b *Bundle) storeGPUSet(ctx context.Context, set gpuSet, o GPUOptions) error {
	switch {
	case b.folder != "":
		return b.writeGPUSets(filepath.Join(b.folder, ".."), []gpuSet{set})
	case slices.Contains(b.gpuUnread, errTooManyGPUs):
		return errTooManyGPUs
	case b.archive != "" && len(b.unread)+len(b.gpuUnread) > 0:
		return fmt.Errorf("%s was left as it is, since writing it again would lose a part: %w", b.archive, slices.Concat(b.unread, b.gpuUnread)[0])
	case b.archive != "":
		data, err := b.Archive()
		info, statErr := os.Stat(b.archive)
		if err := cmp.Or(err, statErr); err != nil {
			return err
		}
		return atomicfile.Write(b.archive, data, info.Mode().Perm())
	case b.home.Repository == "":
		return nil // it is only in memory, and Write and Publish take the reports along
	}
	if o.BeforePush != nil {
		if err := o.BeforePush(len(set.reports)); err != nil {
			return err
		}
	}
	referrers, err := b.gpuReferrers([]gpuSet{set})
	if err != nil {
		return err
	}
	return b.attach(ctx, referrers...)
}
