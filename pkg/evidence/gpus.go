package evidence

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/aicr-toolkit/aicr/pkg/internal/publish/gpureport"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// nonceLabel keeps a report that was made for anything else from counting. It never changes.
const nonceLabel = "urn:aicr:gpu-nonce:v1"

// GPUNonce is what GPUs must sign to vouch for the bundle's snapshot and recipe.
func (b *Bundle) GPUNonce() ([32]byte, error) {
	if b.byNVIDIA() {
		return [32]byte{}, errors.New("NVIDIA/aicr's evidence has no nonce, since it holds no snapshot that GPUs could vouch for")
	}
	return b.nonce(), b.checkOurs()
}

func (b *Bundle) nonce() [32]byte {
	p := b.predicate
	return sha256.Sum256(fmt.Appendf(nil, "%s\n%s\n%s\n", nonceLabel, oci.Hex(p.Snapshot.Digest), oci.Hex(p.Recipe.Digest)))
}

// GPUAttestation is what the reports that are attached to a bundle show.
type GPUAttestation struct {
	// Attested counts the distinct GPUs that signed the nonce, up to the snapshot's number of their architecture.
	Attested int `json:"attested"`
	// Total is how many GPUs the snapshot has.
	Total   int      `json:"total"`
	Chips   []string `json:"chips,omitempty"`
	Drivers []string `json:"drivers,omitempty"`
	// OtherRoots are those that certified any of them, and that are not NVIDIA's.
	OtherRoots []string `json:"otherRoots,omitempty"`
	// Mismatch is set if a GPU signed whose architecture the snapshot does not have.
	Mismatch string `json:"mismatch,omitempty"`
	// Notes are about what was not counted.
	Notes []string `json:"notes,omitempty"`
}

// String is such as "32 of 32 GPUs attested, GH100, driver 590.12". It is empty for nil.
func (a *GPUAttestation) String() string {
	if a == nil {
		return ""
	}
	text := fmt.Sprintf("%d of %d GPUs attested", a.Attested, a.Total)
	add := func(lead string, items []string) {
		if len(items) > 0 {
			text += ", " + lead + list(items)
		}
	}
	add("", a.Chips)
	add("driver ", a.Drivers)
	if len(a.OtherRoots) > 0 {
		text += ", under a root that is NOT NVIDIA's, " + short(a.OtherRoots[0])
	}
	if a.Mismatch != "" {
		text += "; MISMATCH: " + a.Mismatch
	}
	return text
}

// moreTelling orders the copies of one bundle, so that adding a copy hides neither a mismatch nor reports.
func moreTelling(a, b *GPUAttestation) int {
	a, b = cmp.Or(a, &GPUAttestation{}), cmp.Or(b, &GPUAttestation{})
	return cmp.Or(first(a.Mismatch != "", b.Mismatch != ""), b.Attested-a.Attested)
}

// architectures has, for the first letters of a chip's name, the accelerators that have such a chip.
// It is not among the platforms, since no site's data may bear on what evidence proves.
var architectures = map[string][]string{
	"GH1": {"h100", "h200", "gh200", "h800", "h20"},
	"GB1": {"b100", "b200", "gb200", "b300", "gb300"},
	"GB2": {"rtx-pro-6000", "gb10"},
}

// census is a snapshot's GPUs, by accelerator.
type census map[string]int

func (c census) withChip(chip string) (count int, has bool) {
	for _, accelerator := range architectures[chip[:3]] {
		n, ok := c[accelerator]
		count, has = count+n, has || ok
	}
	return count, has
}

func (c census) mismatch(chip string) string {
	if _, has := c.withChip(chip); has {
		return ""
	}
	return fmt.Sprintf("a %s signed, and the snapshot's GPUs are %s", chip, cmp.Or(list(slices.Sorted(maps.Keys(c))), "none"))
}

// canTell fails where a chip can be shown neither to fit the snapshot nor not to.
func (c census) canTell(chip string) error {
	_, has := c.withChip(chip)
	_, untold := c[snapshot.UnknownAccelerator]
	switch {
	case architectures[chip[:3]] == nil:
		return fmt.Errorf("this aicr does not know which GPUs have the chip %s: upgrade", chip)
	case !has && untold:
		return fmt.Errorf("the snapshot does not tell whether its GPUs are %s: give the nodes nvidia.com/gpu.product, and validate again", chip)
	}
	return nil
}

// verify uses every core, since each report takes five signatures to check.
func (c census) verify(all []gpureport.Report, roots []string, nonce [32]byte, now time.Time) ([]gpureport.GPU, []error) {
	gpus, errs := make([]gpureport.GPU, len(all)), make([]error, len(all))
	var g errgroup.Group
	g.SetLimit(runtime.GOMAXPROCS(0))
	for i, r := range all {
		g.Go(func() error {
			if gpus[i], errs[i] = r.Verify(roots, nonce, now); errs[i] == nil {
				errs[i] = c.canTell(gpus[i].Chip)
			}
			return nil
		})
	}
	_ = g.Wait() // each error is kept with its report
	return gpus, errs
}

// devices are the GPUs that were seen.
type devices map[string]bool

// add is false for one that was. A serial tells that too, in case one chip has keys for several of its processors.
func (d devices) add(gpu gpureport.GPU) bool {
	serial := gpu.Chip + " " + cmp.Or(gpu.Serial, gpu.Key)
	isNew := !d[gpu.Key] && !d[serial]
	d[gpu.Key], d[serial] = true, true
	return isNew
}

// GPUs checks the attached reports against the policy's roots, or NVIDIA's if it is nil. It
// returns nil if there is none. contents are the bundle's own. It checks no signer.
func (b *Bundle) GPUs(contents *Contents, policy *Policy) (*GPUAttestation, error) {
	p, err := compile(policy)
	if err != nil {
		return nil, err
	}
	return b.attestedGPUs(contents.Snapshot, p.gpuRoots, time.Now()), nil
}

func (b *Bundle) attestedGPUs(s *snapshot.Snapshot, roots []string, now time.Time) *GPUAttestation {
	if s == nil || len(b.gpuSets)+len(b.gpuUnread) == 0 {
		return nil
	}
	a, has := &GPUAttestation{}, census(s.CountGPUs())
	for _, n := range has {
		a.Total += n
	}
	a.Notes = b.UnreadGPUReports()

	gpus, errs := has.verify(b.gpuReports(), roots, b.nonce(), now)
	seen, counted, surplus := devices{}, map[string]int{}, 0
	for i, gpu := range gpus {
		if errs[i] != nil {
			continue
		}
		most, matches := has.withChip(gpu.Chip)
		if !matches {
			a.Mismatch = has.mismatch(gpu.Chip)
			continue
		}
		a.describe(gpu)
		switch {
		case !seen.add(gpu):
		case most > 0 && counted[gpu.Chip[:3]] == most:
			surplus++
		default:
			counted[gpu.Chip[:3]]++
			a.Attested++
		}
	}
	if bad := slices.DeleteFunc(errs, func(err error) bool { return err == nil }); len(bad) > 0 {
		a.Notes = append(a.Notes, fmt.Sprintf("%d of %d GPU reports do not count; of the first, %v", len(bad), len(gpus), bad[0]))
	}
	if surplus > 0 {
		a.Notes = append(a.Notes, fmt.Sprintf("%d more GPUs signed than the snapshot has of their kind, so not all are this cluster's", surplus))
	}
	a.compareDrivers(s)
	return a
}

func (a *GPUAttestation) describe(gpu gpureport.GPU) {
	add := func(to *[]string, item string) {
		if i, found := slices.BinarySearch(*to, item); !found && item != "" {
			*to = slices.Insert(*to, i, item)
		}
	}
	add(&a.Chips, gpu.Chip)
	add(&a.Drivers, gpu.Driver)
	if gpu.Root != gpureport.NVIDIARoot {
		add(&a.OtherRoots, "sha256:"+gpu.Root)
	}
}

// compareDrivers only notes a difference: a GPU may have been asked in another mode, or after an upgrade.
func (a *GPUAttestation) compareDrivers(s *snapshot.Snapshot) {
	for _, driver := range a.Drivers {
		mayHave := func(g snapshot.NodeGroup) bool {
			label := g.Labels[snapshot.LabelDriver]
			return label == "" || strings.HasPrefix(label+".", driver+".")
		}
		if !slices.ContainsFunc(s.GPUNodes(), mayHave) {
			a.Notes = append(a.Notes, "a GPU reports the driver "+driver+", which no node of the snapshot has")
			return
		}
	}
}

// checkGPUs lets no unsound report void evidence, since whoever can push can attach one.
func (v *verification) checkGPUs(r *Result, b *Bundle) {
	r.GPUs = b.attestedGPUs(r.Contents.Snapshot, v.gpuRoots, v.now)
	a := cmp.Or(r.GPUs, &GPUAttestation{})
	for _, note := range a.Notes {
		r.warnf("%s", note)
	}
	switch outage := b.gpuOutage(); {
	case a.Mismatch != "":
		r.fail("gpus", WrongHardware, "%s", a)
	case a.Attested < v.MinAttestedGPUs && outage != nil && r.Outcome == Passed:
		r.failOn("gpus", fmt.Errorf("the policy has minAttestedGPUs, and reports may be missing: %w", outage))
	case a.Attested < v.MinAttestedGPUs:
		next := `"aicr evidence attach" adds reports, and "aicr evidence publish" sends those of a folder`
		if a.Total > 0 && a.Total < v.MinAttestedGPUs {
			next = "the cluster has too few"
		}
		r.fail("gpus", Refused, "%s, and the policy's minAttestedGPUs is %d; %s", cmp.Or(r.GPUs.String(), "no GPU's report is attached"), v.MinAttestedGPUs, next)
	case a.Attested > 0:
		r.pass("gpus", "%s", a)
	case r.GPUs != nil:
		r.skip("gpus", a.String())
	}
}
