package evidence

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/atomicfile"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/textfile"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/gpureport"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
)

const (
	gpuSetType = "application/vnd.aicr.gpu-reports.v1+json"
	// gpuFolder is beside the bundle's folder, in which the first release would take a file for tampering.
	gpuFolder = "gpu-reports"
	// maxGPUGoes is how often reports may be attached in one place. Publishing adds a folder's to a
	// registry's, so maxGPUSets are read. That leaves room for signatures in the list of referrers.
	maxGPUGoes = 32
	maxGPUSets = 4 * maxGPUGoes
)

// A gpuSet is the reports that were attached at one time.
type gpuSet struct {
	data    []byte
	reports []gpureport.Report
}

func (b *Bundle) gpuReports() (all []gpureport.Report) {
	for _, set := range b.gpuSets {
		all = append(all, set.reports...)
	}
	return all
}

// GPUReports returns how many reports are attached. They are not checked.
func (b *Bundle) GPUReports() int { return len(b.gpuReports()) }

// gpuRoom is how many more bytes of reports may be read.
func (b *Bundle) gpuRoom() int {
	room := gpureport.MaxBytes
	for _, set := range b.gpuSets {
		room -= len(set.data)
	}
	return room
}

var errTooManyGPUs = fmt.Errorf("a bundle takes at most %d reports and %d MiB of them, attached in at most %d goes; give many files to one command",
	gpureport.MaxReports, gpureport.MaxBytes>>20, maxGPUGoes)

func (b *Bundle) addGPUSet(data []byte) error {
	reports, err := gpureport.Parse(data)
	if err != nil {
		return err
	}
	if len(b.gpuSets) == maxGPUSets || len(data) > b.gpuRoom() || b.GPUReports()+len(reports) > gpureport.MaxReports {
		return errTooManyGPUs
	}
	b.gpuSets = append(b.gpuSets, gpuSet{data, reports})
	return nil
}

// UnreadGPUReports says which attached reports could not be read. No copy of the bundle has those.
func (b *Bundle) UnreadGPUReports() (notes []string) {
	for _, err := range b.gpuUnread {
		notes = append(notes, "passed over GPU reports: "+err.Error())
	}
	return notes
}

// gpuOutage is why there may be more reports than were read.
func (b *Bundle) gpuOutage() error {
	unlisted := slices.DeleteFunc(slices.Clone(b.unread), func(err error) bool { return !isOutage(err) })
	for _, err := range slices.Concat(b.gpuUnread, unlisted) {
		if errors.Is(err, ErrUnavailable) {
			return err
		}
	}
	return nil
}

// fetchGPUSets counts what it asks for against the limits, whether or not that turns out to be reports.
func (b *Bundle) fetchGPUSets(ctx context.Context, source oci.Source, layers []v1.Descriptor) {
	room := int64(gpureport.MaxBytes)
	for i, layer := range layers {
		if i == maxGPUSets || layer.Size < 0 || layer.Size > room {
			b.gpuUnread = append(b.gpuUnread, errTooManyGPUs)
			return
		}
		room -= layer.Size
		data, err := source.Blob(ctx, layer)
		if err == nil {
			err = b.addGPUSet(data)
		}
		if err != nil {
			b.gpuUnread = append(b.gpuUnread, classify(fmt.Errorf("%s: %w", short(layer.Digest.String()), err)))
		}
		if oci.CauseOf(err) == oci.Stalled {
			return
		}
	}
}

// gpuFilePrefix sets a bundle's files apart from those that an earlier run left.
func (b *Bundle) gpuFilePrefix() string { return fmt.Sprintf("%.6x-", b.nonce()) }

// readGPUSets looks beside the folder that the bundle was read from, and not beside a link to that.
func (b *Bundle) readGPUSets(bundleDir string) {
	b.folder, _ = filepath.EvalSymlinks(bundleDir) // it was just read
	dir := filepath.Join(b.folder, "..", gpuFolder)
	entries, _ := os.ReadDir(dir) // mostly there is none
	for _, entry := range entries {
		file := filepath.Join(dir, entry.Name())
		if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || !strings.HasPrefix(entry.Name(), b.gpuFilePrefix()) || len(b.gpuUnread) == maxGPUSets {
			continue
		}
		data, err := textfile.ReadUpTo(file, gpureport.MaxBytes)
		if err == nil {
			err = b.addGPUSet(data)
		}
		if err != nil {
			b.gpuUnread = append(b.gpuUnread, fmt.Errorf("%s: %w", entry.Name(), err))
		}
	}
}

// writeGPUSets adds to the folder beside dir's bundle, and removes nothing.
func (b *Bundle) writeGPUSets(dir string, sets []gpuSet) error {
	for _, set := range sets {
		file := filepath.Join(dir, gpuFolder, b.gpuFilePrefix()+short(oci.Digest(set.data))+".json")
		if err := cmp.Or(os.MkdirAll(filepath.Dir(file), 0o755), atomicfile.Write(file, set.data, 0o644)); err != nil {
			return err
		}
	}
	return nil
}

func (b *Bundle) gpuReferrers(sets []gpuSet) (all []*oci.Artifact, err error) {
	for _, set := range sets {
		referrer, err := oci.NewArtifact(oci.Spec{Type: gpuSetType, LayerType: gpuSetType, LayerTitle: gpuFolder + ".json", Subject: b.artifact.Manifest}, set.data)
		if err != nil {
			return nil, err
		}
		all = append(all, referrer)
	}
	return all, nil
}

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
	if err := b.storeGPUSets(ctx, b.gpuSets[before:], o); err != nil {
		b.gpuSets = b.gpuSets[:before]
		return 0, err
	}
	return len(reports), nil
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

func (b *Bundle) storeGPUSets(ctx context.Context, sets []gpuSet, o GPUOptions) error {
	switch {
	case b.folder != "":
		return b.writeGPUSets(filepath.Join(b.folder, ".."), sets)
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
		if err := o.BeforePush(len(sets[0].reports)); err != nil {
			return err
		}
	}
	referrers, err := b.gpuReferrers(sets)
	if err != nil {
		return err
	}
	return b.attach(ctx, referrers...)
}
