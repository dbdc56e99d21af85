package evidence

import (
	"cmp"
	"fmt"
	"time"

	"github.com/aicr-toolkit/aicr/pkg/bom"
	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/ctrf"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// Revisions say how the parts of a bundle that are no single check's were made.
// One that is left out is 1.
type Revisions struct {
	// Checks is that of the list of automatic checks, and of how results make a verdict.
	Checks      int `json:"checks,omitempty"`
	Fingerprint int `json:"fingerprint,omitempty"`
	BOM         int `json:"bom,omitempty"`
	CTRF        int `json:"ctrf,omitempty"`
}

// These are by revision, from 1. Replay writes a bundle's files again with the
// ones that made them, so none is ever dropped, or changed so that its JSON differs.
var (
	bomWriters = [...]func(*recipe.Recipe, *snapshot.Snapshot) ([]byte, error){
		func(r *recipe.Recipe, s *snapshot.Snapshot) ([]byte, error) { return bom.New(r, s).CycloneDX() },
	}
	ctrfWriters = [...]func([]check.Result, time.Time, string) ([]byte, error){ctrf.Marshal}
)

func latestRevisions() Revisions {
	unlessFirst := func(revision int) int {
		if revision == 1 {
			return 0
		}
		return revision
	}
	return Revisions{
		Checks: unlessFirst(check.ListRevision()), Fingerprint: unlessFirst(snapshot.FingerprintRevision()),
		BOM: unlessFirst(len(bomWriters)), CTRF: unlessFirst(len(ctrfWriters)),
	}
}

// A part is one of the Revisions, beside the latest that this release has of it.
type part struct {
	name             string
	revision, latest int
}

func (p part) known() bool    { return p.revision >= 1 && p.revision <= p.latest }
func (p part) String() string { return fmt.Sprintf("%s@%d", p.name, p.revision) }

func (r Revisions) checks() part { return part{"checks", cmp.Or(r.Checks, 1), check.ListRevision()} }
func (r Revisions) bom() part    { return part{"bom", cmp.Or(r.BOM, 1), len(bomWriters)} }
func (r Revisions) ctrf() part   { return part{"ctrf", cmp.Or(r.CTRF, 1), len(ctrfWriters)} }

func (r Revisions) fingerprint() part {
	return part{"fingerprint", cmp.Or(r.Fingerprint, 1), snapshot.FingerprintRevision()}
}

// ofJudging are the parts without which no check can be replayed.
func (r Revisions) ofJudging() []part { return []part{r.checks(), r.fingerprint()} }
