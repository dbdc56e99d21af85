// Package gate tells which recipes a change really affects, and whether trusted
// evidence still covers them. It compares what they resolve to, never paths.
package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/gate/gittree"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// Options say what to compare. Paths are from the top of the repository.
type Options struct {
	Base string
	Head string // the work tree if empty

	Catalog string
	// Layered has Catalog lie over the embedded one, and not stand alone.
	Layered  bool
	Evidence string
	// Policy is the file that is read at the tip of Base. If it is empty, the usual places are tried.
	Policy string

	// Verifier reaches the registries. Its policy and its recipe are set here.
	Verifier evidence.Verifier
}

// Report is what the gate found. Its texts may hold anything that the change held.
type Report struct {
	Base      string `json:"base"`
	MergeBase string `json:"mergeBase"`
	Head      string `json:"head,omitempty"` // empty for the work tree

	Affected        []*Affected `json:"affected"`
	RemovedLeaves   []string    `json:"removedLeaves"`
	RemovedPointers []string    `json:"removedPointers"`
	Orphans         []Orphan    `json:"orphanPointers"`
	// Errors are why the head, or a leaf of it, does not resolve.
	Errors []string `json:"errors"`
	// BaseErrors are why the catalog at the merge base does not load, so that every leaf counts as new.
	BaseErrors []string `json:"baseErrors,omitempty"`
	Policy     Policy   `json:"policy"`
	Warnings   int      `json:"warnings"`

	options Options
}

// Affected is a leaf that is new, or whose digest, expected images, local charts or pointer changed.
type Affected struct {
	Status
	File           string `json:"file"`
	New            bool   `json:"new,omitempty"`
	PointerChanged bool   `json:"pointerChanged,omitempty"`
	// Edits are the attestations that the change removes or alters.
	Edits []Edit `json:"edits,omitempty"`
	// Changes lead from the merge base to the head.
	Changes []recipe.Change `json:"changes,omitempty"`
	// EarlierDrift leads from stale evidence to the merge base, or to a new
	// leaf: it is not this change's doing.
	EarlierDrift []recipe.Change `json:"earlierDrift,omitempty"`

	before       *recipe.Catalog // what earlier drift is measured to
	chartChanges []recipe.Change
}

// Orphan is a pointer that no leaf has the name of.
type Orphan struct {
	File string `json:"file"`
	// New is false if it was an orphan already, and is unchanged.
	New bool `json:"new"`
}

// Run compares the head with its merge base. An error means that it could not
// compare them; whatever is wrong with the change itself is in the report.
func Run(ctx context.Context, repo *gittree.Repo, o Options) (*Report, error) {
	o.Verifier.All = true // a change may give its entries any date
	r := &Report{Affected: []*Affected{}, RemovedLeaves: []string{}, RemovedPointers: []string{}, Orphans: []Orphan{}, Errors: []string{}, options: o}
	trees, err := r.readTrees(ctx, repo)
	if err != nil {
		return nil, err
	}
	var base, head *side
	var baseErr, headErr error
	var wg sync.WaitGroup
	wg.Go(func() { base, baseErr = o.load(trees.mergeBase) })
	head, headErr = o.load(trees.head)
	wg.Wait()
	if errors.Is(baseErr, errNoCatalog) && errors.Is(headErr, errNoCatalog) {
		return nil, fmt.Errorf("neither the merge base nor the head has %s; name the catalog's folder with --catalog", path.Join(o.Catalog, "registry.yaml"))
	}
	if !errors.Is(baseErr, errNoCatalog) {
		r.BaseErrors = describe(baseErr)
	}
	r.Errors = append(r.Errors, describe(headErr)...)

	if head.catalog != nil {
		r.compareLeaves(base, head)
	}
	r.comparePointers(base, head)

	ctx, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	policies := r.readPolicies(trees)
	r.verify(ctx, head, policies.tip.policy)
	r.comparePolicies(ctx, head, policies)
	slices.SortStableFunc(r.Affected, func(a, b *Affected) int { return a.rank() - b.rank() })
	r.countWarnings()
	return r, nil
}

func describe(err error) []string {
	var lines []string
	for _, f := range recipe.Findings(err) {
		lines = append(lines, f.String())
	}
	return lines
}

func (r *Report) compareLeaves(base, head *side) {
	locks, err := compareLocks(base.catalog, head.catalog)
	r.Errors = append(r.Errors, describe(err)...)
	for _, name := range slices.Sorted(maps.Keys(head.leaves)) {
		was, now := base.leaves[name], head.leaves[name]
		r.Errors = append(r.Errors, describe(now.err)...)
		pointerChanged := !base.pointers[name].same(head.pointers[name])
		sameDigest := was != nil && was.digest == now.digest
		resolves := was != nil && was.err == nil && now.err == nil
		var imageChanges, chartChanges []recipe.Change
		if resolves {
			chartChanges, err = base.catalog.DiffCharts(head.catalog, name)
			r.Errors = append(r.Errors, describe(err)...)
		}
		if resolves && sameDigest {
			imageChanges, err = locks.changes(name)
			r.Errors = append(r.Errors, describe(err)...)
		}
		if sameDigest && len(imageChanges)+len(chartChanges) == 0 && !pointerChanged {
			continue
		}
		a := &Affected{Status: head.status(name), File: path.Join(r.options.Catalog, now.File), New: was == nil, PointerChanged: pointerChanged}
		if pointerChanged && a.Pointer == pointerMissing {
			a.Pointer = pointerRemoved
		}
		a.Edits = editsOf(base.attestationsOf(now.Leaf, head), head.pointers[name].attestations())
		a.before = head.catalog
		if resolves {
			a.before = base.catalog
			a.Changes, _ = base.catalog.Diff(head.catalog, name) // both resolve
			a.Changes = slices.Concat(a.Changes, chartChanges, imageChanges)
			a.chartChanges = chartChanges
		}
		r.Affected = append(r.Affected, a)
	}
	slices.Sort(r.Errors)
	r.Errors = slices.Compact(r.Errors) // a parent's fault is that of each child
	for _, name := range slices.Sorted(maps.Keys(base.leaves)) {
		if head.leaves[name] == nil {
			r.RemovedLeaves = append(r.RemovedLeaves, name)
		}
	}
}

func (r *Report) comparePointers(base, head *side) {
	for _, name := range slices.Sorted(maps.Keys(base.pointers)) {
		if head.pointers[name] == nil {
			r.RemovedPointers = append(r.RemovedPointers, base.pointers[name].files...)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(head.pointers)) {
		if head.catalog == nil || head.leaves[name] != nil {
			continue
		}
		p := head.pointers[name]
		for _, file := range p.files {
			r.Orphans = append(r.Orphans, Orphan{File: file, New: base.leaves[name] != nil || !p.same(base.pointers[name])})
		}
	}
}

func (r *Report) verify(ctx context.Context, head *side, policy *evidence.Policy) {
	var statuses []*Status
	for _, a := range r.Affected {
		// The change chooses the hosts, so without a policy none is contacted.
		if policy == nil && a.Pointer == pointerPresent {
			a.Verify = verifyNoPolicy
		}
		statuses = append(statuses, &a.Status)
	}
	if policy == nil {
		return
	}
	v := r.options.Verifier
	v.Policy, v.Audit = policy, true
	head.verify(ctx, v, statuses)
	for _, a := range r.Affected {
		if a.Digest == digestMatches && a.editsUnrecordedChart() {
			a.Digest = digestStale
		}
		if a.Digest == digestStale && a.attested != nil {
			before, _ := a.before.Recipe(a.Recipe) // it has a digest, so it resolves
			a.EarlierDrift = recipe.Diff(a.attested, before)
		}
	}
}

// editsUnrecordedChart finds what a verifier cannot: an earlier release's
// evidence does not say what a local chart held, but it is not what it holds now.
func (a *Affected) editsUnrecordedChart() bool {
	return a.attested != nil && slices.ContainsFunc(a.chartChanges, func(change recipe.Change) bool {
		name, _, _ := strings.Cut(change.What, " ")
		component := a.attested.Component(name)
		return component != nil && component.ChartDigest == ""
	})
}

func (r *Report) countWarnings() {
	r.Warnings = len(r.Errors)
	for _, a := range r.Affected {
		if a.needsEvidence() || len(a.Edits) > 0 {
			r.Warnings++
		}
	}
	for _, orphan := range r.Orphans {
		if orphan.New {
			r.Warnings++
		}
	}
	if cmp.Or(r.Policy.Error, r.Policy.HeadError) != "" {
		r.Warnings++
	}
}
