// Package constraintname lists the names that a constraint may have, and the
// values that each takes. It stands apart from pkg/snapshot and pkg/check so
// that pkg/recipe can refuse a constraint that nothing would read as it is meant.
package constraintname

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/nearest"
)

// An entry is a name, and what reads it.
type entry struct {
	name string
	form form
	// check reads it, and is usually listed in phase. A fact has neither.
	check, phase string
	// ofProbe marks a setting that is read only in the phase that lists the check.
	ofProbe bool
	// perShape lets a slash and a shape of node follow the name.
	perShape bool
}

var entries = sync.OnceValue(func() []entry {
	all := slices.Concat(facts(), ofChecks(), []entry{{name: DriverVersion, form: formVersion}})
	for _, name := range nvidiaNames() {
		all = append(all, entry{name: name, form: formAny})
	}
	return all
})

// Check refuses a constraint that would be dropped or misread. The phase is "" at a recipe's top level.
func Check(phase, name, value string) error {
	err := checkSpelling(name)
	if err != nil {
		return err
	}
	e, known := lookup(name)
	if !known {
		return fmt.Errorf("unknown constraint %q; %s", name, hint(name))
	}
	if phase == "" && e.check != "" {
		return fmt.Errorf("%s: no check reads it at the top level; move it to validation.%s.constraints", name, e.phase)
	}
	if label, ok := ParseLabel(name, strings.TrimSpace(value)); ok {
		if err := label.check(name, value); err != nil {
			return err
		}
	}
	err = e.form.check(strings.TrimSpace(value))
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// IsKnown reports whether a constraint may have that name.
func IsKnown(name string) bool {
	_, known := lookup(name)
	return known
}

// ProbeOf returns the check whose probe reads a setting, or "". A probe looks
// only in the phase that lists its check.
func ProbeOf(name string) string {
	e, _ := lookup(name)
	if !e.ofProbe {
		return ""
	}
	return e.check
}

func checkSpelling(name string) error {
	joined := strings.Join(strings.Fields(name), "")
	if joined != name {
		return fmt.Errorf("the name %q has a stray space; write %q", name, joined)
	}
	err := checkCharacters(name)
	if err != nil {
		return fmt.Errorf("the name %w", err)
	}
	return nil
}

func lookup(name string) (entry, bool) {
	plain, shape, _ := strings.Cut(name, "/")
	for _, e := range entries() {
		if e.name == name || e.perShape && e.name == plain && shape != "" && respell(shape) == shape {
			return e, true
		}
	}
	inFamily := slices.ContainsFunc(families(), func(family string) bool {
		return strings.HasPrefix(name, family) && name != family
	})
	return entry{name: name, form: formAny}, inFamily && !misspellsKernel(name)
}

// misspellsKernel looks into an open family, because nearly every recipe names this one of its members.
func misspellsKernel(name string) bool {
	return strings.HasPrefix(name, sysctls) && nearest.Name(path.Base(name), []string{path.Base(kernelRelease)}) != ""
}

var gpuCount = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^0*(\d+)[-_x]?(gpus?)?$`) })

// respell writes a shape that counts GPUs as the checks look it up. Any other is an instance type.
func respell(shape string) string { return gpuCount().ReplaceAllString(shape, "${1}-gpu") }

// hint is the next step for an unknown name.
func hint(name string) string {
	key, isSysctl := strings.CutPrefix(name, "OS.sysctl.")
	if isSysctl && !strings.Contains(key, "/") { // sysctl(8) writes dots for the slashes
		name = sysctls + strings.ReplaceAll(key, ".", "/")
	}
	_, shape, _ := strings.Cut(name, "/")
	var choices []string
	for _, e := range entries() {
		choices = append(choices, e.name)
		if e.perShape && shape != "" {
			choices = append(choices, e.name+"/"+respell(shape))
		}
	}
	for _, family := range families() {
		member := memberLike(family, name)
		_, known := lookup(member)
		if known {
			choices = append(choices, member)
		}
	}
	near := nearest.Name(name, choices)
	if near == "" {
		return "use a fact of docs/snapshots.md, or a bound or setting of docs/check-reference.md"
	}
	return fmt.Sprintf("did you mean %q?", near)
}

// memberLike respells a name whose first parts are near a family's, and gives "" for any other.
func memberLike(family, name string) string {
	head := family[:strings.LastIndex(family, ".")+1]
	depth := strings.Count(head, ".")
	parts := strings.SplitN(name, ".", depth+1)
	if len(parts) <= depth {
		return ""
	}
	key := parts[depth]
	if nearest.Name(strings.TrimSuffix(name, key), []string{head}) == "" {
		return ""
	}
	return head + key
}
