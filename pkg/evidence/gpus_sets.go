package evidence

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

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
	for _, err := range b.gpuUnread {
		if errors.Is(err, ErrUnavailable) { // also one that is listed, and gone
			return err
		}
	}
	return firstOutage(b.unread)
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
