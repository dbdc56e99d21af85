package gate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// Edit is an attestation of the merge base that the head removes or alters. The
// newest attestation decides, so either can turn a failure into an older pass.
type Edit struct {
	Removed bool `json:"removed"`
	// These are as the merge base has them.
	Bundle     string    `json:"bundleDigest"`
	AttestedAt time.Time `json:"attestedAt,omitzero"`
	Verdict    string    `json:"verdict,omitempty"`
	Signer     string    `json:"signer,omitempty"`

	Changes []recipe.Change `json:"changes,omitempty"`
}

func (e Edit) String() string {
	return fmt.Sprintf("verdict %s, attested %s, bundle %.12s, signer %s",
		cmp.Or(e.Verdict, "not given"), cmp.Or(timeText(e.AttestedAt), "at no given time"), oci.Hex(e.Bundle), cmp.Or(e.Signer, "nobody"))
}

// attestations is empty for a pointer that is missing or cannot be read.
func (p *pointer) attestations() []evidence.Attestation {
	if p == nil || p.err != nil {
		return nil
	}
	return p.merged.Attestations
}

// attestationsOf follows a leaf through a rename, which keeps its criteria and its profile.
func (s *side) attestationsOf(l recipe.Leaf, head *side) []evidence.Attestation {
	all := s.pointers[l.Name].attestations()
	for _, name := range slices.Sorted(maps.Keys(s.pointers)) {
		was, now := s.leaves[name], head.leaves[name]
		alike := was != nil && was.Criteria == l.Criteria && !otherValue(was.Profile, l.Profile)
		if alike && name != l.Name && (now == nil || now.Criteria != l.Criteria) {
			all = slices.Concat(all, s.pointers[name].attestations())
		}
	}
	return all
}

// editsOf lists the removals first, and among them what was no pass.
func editsOf(base, head []evidence.Attestation) []Edit {
	var edits []Edit
	for i, was := range base {
		edit := Edit{Bundle: was.Bundle.Digest, AttestedAt: was.AttestedAt, Verdict: was.Verdict, Signer: signerText(was)}
		at := successor(was, base, head)
		if at < 0 {
			edit.Removed = true
		} else {
			edit.Changes = alterations(was, head[at])
		}
		// The order decides between attestations of the same second.
		overtakes := func(earlier evidence.Attestation) bool {
			tied := earlier.AttestedAt.Equal(was.AttestedAt) && earlier.Bundle.Digest != was.Bundle.Digest
			return tied && successor(earlier, base, head) > at
		}
		if at >= 0 && slices.ContainsFunc(base[:i], overtakes) {
			edit.Changes = append(edit.Changes, recipe.Change{What: "place", From: strconv.Itoa(i + 1), To: strconv.Itoa(at + 1)})
		}
		if edit.Removed || len(edit.Changes) > 0 {
			edits = append(edits, edit)
		}
	}
	slices.SortStableFunc(edits, func(a, b Edit) int { return a.rank() - b.rank() })
	return edits
}

func (e Edit) rank() int {
	switch {
	case strings.EqualFold(e.Verdict, "failed"):
		return 0
	case e.Removed:
		return 1
	}
	return 2
}

// successor is the index of what an attestation became in the head, or -1. A
// co-signer's entry that the base had too does not stand in for it.
func successor(was evidence.Attestation, base, head []evidence.Attestation) int {
	found := -1
	for i, now := range head {
		if now.Bundle.Digest != was.Bundle.Digest {
			continue
		}
		if len(alterations(was, now)) == 0 {
			return i
		}
		isOld := slices.ContainsFunc(base, func(other evidence.Attestation) bool { return slices.Equal(fieldsOf(other), fieldsOf(now)) })
		if !isOld && (found < 0 || signerText(now) == signerText(was)) {
			found = i
		}
	}
	return found
}

// alterations leaves out what signing and publishing fill in.
func alterations(was, now evidence.Attestation) []recipe.Change {
	if was.Signer == nil {
		was.Signer, was.Signature = now.Signer, now.Signature
	}
	if was.CapturedAt.IsZero() { // the first release did not write it
		was.CapturedAt = now.CapturedAt
	}
	if was.Bundle.OCI == "" {
		was.Bundle.OCI = now.Bundle.OCI
		was.Signature = cmp.Or(was.Signature, now.Signature)
	}
	var changes []recipe.Change
	after := fieldsOf(now)
	for i, before := range fieldsOf(was) {
		if before != after[i] {
			changes = append(changes, recipe.Change{What: before.key, From: before.value, To: after[i].value})
		}
	}
	return changes
}

type field struct{ key, value string }

func fieldsOf(a evidence.Attestation) []field {
	logIndex := ""
	if a.Signer != nil && a.Signer.RekorLogIndex != nil {
		logIndex = strconv.FormatInt(*a.Signer.RekorLogIndex, 10)
	}
	return []field{
		{"verdict", a.Verdict},
		{"signer", signerText(a)},
		{"bundle.oci", a.Bundle.OCI},
		{"bundle.digest", a.Bundle.Digest},
		{"bundle.predicateType", a.Bundle.PredicateType},
		{"attestedAt", timeText(a.AttestedAt)},
		{"capturedAt", timeText(a.CapturedAt)},
		{"recipeDigest", a.RecipeDigest},
		{"profile", a.Profile},
		{"cluster", a.Cluster},
		{"snapshotDigest", a.SnapshotDigest},
		{"signature", a.Signature},
		{"signer.rekorLogIndex", logIndex},
	}
}

func signerText(a evidence.Attestation) string {
	if a.Signer == nil {
		return ""
	}
	return a.Signer.String()
}

func timeText(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339Nano)
}
