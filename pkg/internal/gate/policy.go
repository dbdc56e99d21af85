package gate

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
)

// Policy says which policy judged the evidence, and what the change does to it.
type Policy struct {
	// File is at the tip of the base. It is empty if there is none.
	File  string `json:"file,omitempty"`
	Error string `json:"error,omitempty"`
	// AnyRegistry is true of a policy that lists no registries.
	AnyRegistry bool `json:"anyRegistry,omitempty"`
	// Changed is true if the change edits the policy. That has no effect until it is merged.
	Changed bool `json:"changed"`
	// HeadError is why the edited policy cannot be read.
	HeadError string `json:"headError,omitempty"`
	// Diff is the unified difference from the merge base's policy to the head's.
	Diff string `json:"diff,omitempty"`
	// Effects are the leaves whose evidence those two may judge otherwise.
	Effects []Effect `json:"effects,omitempty"`

	text string // of File
}

// Effect is what a change to the policy would do to one leaf's evidence.
type Effect struct {
	Recipe string `json:"recipe"`
	// Cluster is set if this is of one of the leaf's several clusters alone. Its states are then outcomes.
	Cluster string `json:"cluster,omitempty"`
	// Effect is "voids" or "admits" a pass, "changes" any other state, or "unknown".
	Effect string `json:"effect"`
	// Before and After are states, as in a [Coverage].
	Before string `json:"before"`
	After  string `json:"after"`
	Signer string `json:"signer,omitempty"`
	Reason string `json:"reason,omitempty"`
}

const (
	effectAdmits  = "admits"
	effectVoids   = "voids"
	effectChanges = "changes"
	effectUnknown = "unknown"

	stateNotFetched = "not fetched"
)

// PolicyFiles are the places of a policy, in the order that they are tried.
func PolicyFiles(evidenceDir, catalogDir string) []string {
	return []string{
		path.Join(evidenceDir, "policy.yaml"),
		path.Join(catalogDir, "evidence", "policy.yaml"),
		path.Join(catalogDir, "evidence", "allowlist.yaml"),
	}
}

func (o Options) policyFiles() []string {
	if o.Policy != "" {
		return []string{o.Policy}
	}
	return PolicyFiles(o.Evidence, o.Catalog)
}

// policyFile is the policy of one tree. Its name is empty if there is none.
type policyFile struct {
	name, text string
	policy     *evidence.Policy // nil if there is none, or a problem
	problem    string
}

func (o Options) findPolicy(root fs.FS) policyFile {
	for _, name := range o.policyFiles() {
		data, err := readFile(root, name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		f := policyFile{name: name, text: strings.ReplaceAll(string(data), "\r", "")}
		if err == nil {
			f.policy, err = evidence.ParsePolicy(name, []byte(f.text))
		}
		if err != nil {
			f.problem = err.Error()
		}
		return f
	}
	return policyFile{}
}

// policies has the one that judges, at the tip of the base: the head's would let
// a change trust itself, and the merge base's would let it dodge a revocation.
type policies struct{ tip, mergeBase, head policyFile }

func (r *Report) readPolicies(t trees) policies {
	o := r.options
	p := policies{tip: o.findPolicy(t.tip), mergeBase: o.findPolicy(t.mergeBase), head: o.findPolicy(t.head)}
	before, after := p.mergeBase, p.head
	r.Policy = Policy{
		File: p.tip.name, Error: p.tip.problem, text: p.tip.text,
		AnyRegistry: p.tip.policy != nil && len(p.tip.policy.Registries) == 0,
		Changed:     before.name != after.name || before.text != after.text,
	}
	if r.Policy.Changed {
		r.Policy.HeadError = after.problem
		r.Policy.Diff = difference(before, after)
	}
	return p
}

func difference(before, after policyFile) string {
	label := func(f policyFile) string {
		if f.name == "" {
			return "/dev/null"
		}
		return f.name
	}
	unified := diff.Diff(label(before), []byte(before.text), label(after), []byte(after.text))
	_, body, _ := strings.Cut(string(unified), "\n") // the first line only repeats the names
	return body
}

// comparePolicies verifies every pointer of the head under the policy before and after the change.
func (r *Report) comparePolicies(ctx context.Context, head *side, p policies) {
	if !r.Policy.Changed || p.tip.policy == nil || reflect.DeepEqual(p.mergeBase.policy, p.head.policy) {
		return
	}
	var names []string
	for _, name := range slices.Sorted(maps.Keys(head.leaves)) {
		if head.leaves[name].err == nil && len(head.pointers[name].attestations()) > 0 {
			names = append(names, name)
		}
	}
	before := r.judgeUnder(ctx, head, names, p.mergeBase.policy, p.tip.policy)
	after := r.judgeUnder(ctx, head, names, p.head.policy, p.tip.policy)
	for i := range names {
		effect := effectOf(before[i], after[i])
		if effect.Effect != "" {
			r.Policy.Effects = append(r.Policy.Effects, effect)
		}
		r.Policy.Effects = append(r.Policy.Effects, effectsOnClusters(before[i], after[i])...)
	}
	order := []string{effectAdmits, effectVoids, effectUnknown, effectChanges}
	slices.SortStableFunc(r.Policy.Effects, func(a, b Effect) int { return slices.Index(order, a.Effect) - slices.Index(order, b.Effect) })
}

// judgeUnder contacts only the registries that tip allows, or a change could choose the hosts by listing them.
func (r *Report) judgeUnder(ctx context.Context, head *side, names []string, policy, tip *evidence.Policy) []*Status {
	opensRegistry := func(a evidence.Attestation) bool {
		return a.Bundle.OCI != "" && policy.AllowsRegistry(a.Bundle.OCI) && !tip.AllowsRegistry(a.Bundle.OCI)
	}
	var all, toVerify []*Status
	for _, name := range names {
		status := head.status(name)
		all = append(all, &status)
		switch {
		case policy == nil:
			status.Verify = verifyNoPolicy
		case slices.ContainsFunc(head.pointers[name].attestations(), opensRegistry):
			status.Verify, status.Reason = stateNotFetched, "it is in a registry that the base's policy does not list"
		default:
			toVerify = append(toVerify, &status)
		}
	}
	v := r.options.Verifier
	v.Policy = policy
	head.verify(ctx, v, toVerify)
	return all
}

// effectOf has no Effect if the two policies judge the leaf alike.
func effectOf(before, after *Status) Effect {
	e := Effect{Recipe: after.Recipe, Before: before.state(), After: after.state(), Signer: after.Signer, Reason: after.Reason}
	if e.Signer == "" {
		e.Signer = before.Signer
	}
	undecided := []string{verifyUnavailable, verifyError, stateNotFetched}
	switch {
	case slices.Contains(undecided, e.Before) || slices.Contains(undecided, e.After):
		e.Effect = effectUnknown
	case e.Before == e.After:
	case after.covered() || after.Verify == verifyPassed && before.Verify != verifyPassed:
		e.Effect = effectAdmits
	case before.Verify == verifyPassed:
		e.Effect = effectVoids
	default:
		e.Effect = effectChanges
	}
	return e
}

// effectsOnClusters shows what a leaf's state does not: it stays a pass when one cluster's signer is no longer trusted.
func effectsOnClusters(before, after *Status) (all []Effect) {
	if len(after.Clusters) < 2 {
		return nil
	}
	for _, now := range after.Clusters {
		i := slices.IndexFunc(before.Clusters, func(c evidence.ClusterResult) bool { return c.Name == now.Name })
		if i < 0 || before.Clusters[i].Outcome == now.Outcome {
			continue
		}
		was := before.Clusters[i].Outcome
		e := Effect{
			Recipe: after.Recipe, Cluster: now.Title(), Effect: effectChanges, Before: string(was), After: string(now.Outcome),
			Signer: cmp.Or(now.Signer, before.Clusters[i].Signer), Reason: withoutFlags(now.Reason),
		}
		switch {
		case was == evidence.Unavailable || now.Outcome == evidence.Unavailable:
			e.Effect = effectUnknown
		case now.Outcome == evidence.Passed:
			e.Effect, e.Reason = effectAdmits, ""
		case was == evidence.Passed:
			e.Effect = effectVoids
		}
		all = append(all, e)
	}
	return all
}
