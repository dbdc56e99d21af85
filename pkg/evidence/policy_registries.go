package evidence

import "github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"

// AllowsRegistry reports whether a Verifier with this policy may contact the
// repository of a reference, such as a pointer's bundle.oci.
func (p *Policy) AllowsRegistry(reference string) bool {
	ref, err := oci.ParseReference(reference)
	if err != nil {
		return false
	}
	compiled, err := compile(p)
	return err == nil && compiled.allows(ref.Repository)
}
