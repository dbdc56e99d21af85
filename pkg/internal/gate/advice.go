package gate

import (
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
)

// withoutFlags drops a verifier's advice to pass a flag that only "evidence verify" has.
func withoutFlags(reason string) string {
	namesFlag := func(clause string) bool {
		return strings.Contains(clause, "--optional") || strings.Contains(clause, "--allow-simulated")
	}
	clauses := strings.Split(reason, "; ")
	return strings.Join(append(clauses[:1], slices.DeleteFunc(clauses[1:], namesFlag)...), "; ")
}

// advice is the next step, where the reason and the commands that refresh evidence do not give it.
func (s *Status) advice() string {
	switch s.Verify {
	case verifyUnavailable:
		return adviceOn(oci.Cause(s.Cause))
	case verifyUntrusted:
		return "A maintainer decides whether to trust the signer, in a change to the policy."
	case verifyTooFew:
		return "Another trusted signer runs `aicr evidence sign` on the pointer."
	case verifyDisallowed:
		return "Publish the bundle to one of the policy's `registries`, or have a maintainer add this one."
	case verifyIncomplete:
		return "Validate again with every check, or have a maintainer list those that need not run under the policy's `optional`."
	case verifySimulated:
		return "Validate on real nodes, or have a maintainer set the policy's `allowSimulated`."
	case verifyWrongRecipe:
		return "Remove this copy. Each leaf needs a run of its own."
	}
	return ""
}

func adviceOn(cause oci.Cause) string {
	switch cause {
	case oci.Unauthorized, oci.Forbidden:
		return "Make the package public, and run this check again."
	case oci.NotFound:
		return "Publish the bundle again with `aicr evidence publish`, or make its package public."
	}
	return "Run this check again once the registry answers. The evidence need not be made again."
}

// needsRun reports whether validating again is what would cover the leaf.
func (s *Status) needsRun() bool {
	mendedOtherwise := []string{
		verifyUnavailable, verifyUntrusted, verifyTooFew, verifyUnsigned, verifyDisallowed, verifyNoPolicy, verifyError,
	}
	return s.needsEvidence() && (s.Digest == digestStale || !slices.Contains(mendedOtherwise, s.Verify))
}
