package snapshot

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/imageref"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// MaskedRegistry stands in a published snapshot for a registry that the catalog does not know.
const MaskedRegistry = "masked.invalid"

// mirrorRegistry stands for all the mirrors that the user named. An image's own registry follows it.
const mirrorRegistry = "mirror.invalid"

// publicWords are the states and vendor words that say nothing of a cluster's owner.
const publicWords = `true false True False Unknown ready notReady ignored disabled complete in_progress erroring
	Reconciled NoGPUNodes NFDLabelsMissing OperandNotReady ReconcileFailed Active Terminating
	Pending Running Succeeded Failed Unschedulable Evicted CrashLoopBackOff ImagePullBackOff ErrImagePull
	CreateContainerConfigError CreateContainerError InvalidImageName ContainerCreating PodInitializing SchedulingGated RunContainerError
	linux windows amd64 arm64 x86 aarch64 containerd cri o docker single mixed none
	eks gke aks oke aws gcp azure oracle generic nvidia kwok fake
	ubuntu cos amzn rhel rhcos ol talos debian lts container optimized os from google amazon red hat enterprise server gnu
	rc alpha beta latest distroless alpine dcgm eksbuild`

// masker replaces what the recipe and publicWords do not already say. Equal
// texts get equal stand-ins, so checks that compare them still agree.
type masker struct {
	off          bool // real names were asked for
	known        map[string]bool
	repositories map[string]bool
	paths        []string // ends of repository paths that tell what a mirrored image is
	ordinals     map[string]int
	// builds are the words of the constraints' versions, less their digits, so that k3s2 compares with k3s1.
	builds map[string]bool
	of     *Snapshot
	images []recipe.Image
}

func newMasker(r *recipe.Recipe, s *Snapshot, words []string, off bool) *masker {
	m := &masker{
		off: off, of: s, known: map[string]bool{"": true}, repositories: map[string]bool{}, ordinals: map[string]int{}, builds: map[string]bool{},
	}
	m.learn(words...)
	m.learn(strings.Fields(publicWords)...)
	m.learn(publishedLabels()...)
	m.learnPlatforms(r.Criteria)
	for _, c := range constraintsOf(r) {
		m.learn(strings.TrimLeft(c.Value, "<>=! "))
		m.learn(strings.FieldsFunc(c.Value, func(r rune) bool { return strings.ContainsRune("<>=!| ", r) })...)
		for _, word := range anyWord.FindAllString(c.Value, -1) {
			m.builds[withoutDigits(word)] = true
		}
	}
	delete(m.builds, "") // a long number may be an account's
	for _, c := range r.Components {
		m.learnComponent(c)
	}
	return m
}

func constraintsOf(r *recipe.Recipe) []recipe.Constraint {
	return slices.Concat(r.Constraints, r.Validation.Constraints())
}

func (m *masker) learn(words ...string) {
	for _, word := range words {
		m.known[word] = true
	}
}

func (m *masker) learnComponent(c recipe.Component) {
	m.learn(c.Name, c.Namespace, c.Chart, c.Version, strings.TrimPrefix(c.Version, "v"))
	m.learnValue(c.Values)
	m.paths = append(append(m.paths, c.Name), imageref.NamedIn(c.Values)...)
	m.images = append(m.images, c.Images...)
	for _, image := range c.Images {
		ref := imageref.Parse(image.Ref)
		m.learn(ref.Tag)
		m.repositories[ref.Repository()] = true
		m.paths = append(m.paths, ref.Path, ref.Name())
	}
	for _, e := range c.ExpectedResources {
		m.learn(e.Name, e.Namespace)
	}
	if c.Health == nil {
		return
	}
	for _, rule := range c.Health.Workloads {
		m.learn(rule.Name)
		m.paths = append(m.paths, rule.Image)
		for _, value := range rule.Labels {
			m.learn(value)
		}
	}
	for _, rule := range c.Health.Resources {
		m.learn(rule.Name)
		for _, value := range rule.Fields {
			m.learn(value)
		}
	}
}

func (m *masker) learnValue(value any) {
	switch v := value.(type) {
	case map[string]any:
		for _, item := range v {
			m.learnValue(item)
		}
	case []any:
		for _, item := range v {
			m.learnValue(item)
		}
	default:
		m.learn(fmt.Sprint(v))
	}
}

func (m *masker) ordinal(s string) int {
	if m.ordinals[s] == 0 {
		m.ordinals[s] = len(m.ordinals) + 1
	}
	return m.ordinals[s]
}

// name keeps a known text and replaces any other by masked-N.
func (m *masker) name(s string) string {
	if m.off || m.known[s] {
		return s
	}
	return fmt.Sprintf("masked-%d", m.ordinal(s))
}

// Three parts at most, so that an address is no number, and too few digits for an account id.
var plainNumber = regexp.MustCompile(`^-?v?\d{1,8}(\.\d{1,8}){0,2}$`)

// value is name, but keeps numbers and plain versions too.
func (m *masker) value(s string) string {
	if plainNumber.MatchString(s) {
		return s
	}
	return m.name(s)
}

var (
	anyWord     = regexp.MustCompile(`[^-+_.:/() ]+`)
	versionWord = regexp.MustCompile(`^(v|rc|alpha|beta|el|ubuntu|amzn|rhel|rhcos|ubi|cuda)?\d{1,8}(uek|k)?$`)
)

// version keeps the numbers and the known words of a text such as
// 6.8.0-1035-oracle, so it still compares as before, and replaces other words by x.
func (m *masker) version(s string) string {
	if m.off || m.known[s] {
		return s
	}
	return anyWord.ReplaceAllStringFunc(withoutAddresses(s), func(word string) string {
		if versionWord.MatchString(word) || m.known[word] || m.known[strings.ToLower(word)] || m.builds[withoutDigits(word)] {
			return word
		}
		return "x"
	})
}

var (
	address = regexp.MustCompile(`\d{1,3}((\.\d{1,3}){3,}|(-\d{1,3}){3,})\b`)
	// fourParts is a kernel's own version, such as Azure Linux's 6.6.92.2.
	fourParts = regexp.MustCompile(`^v?\d(\.\d+){3}([^.\d]|$)`)
	digits    = regexp.MustCompile(`\d+`)
)

// withoutAddresses keeps only the first number of what may be an IP address, with dots or with hyphens.
func withoutAddresses(s string) string {
	own := fourParts.FindString(s)
	return own + address.ReplaceAllStringFunc(s[len(own):], func(numbers string) string {
		first := digits.FindString(numbers)
		return first + digits.ReplaceAllString(numbers[len(first):], "x")
	})
}

func withoutDigits(word string) string {
	return strings.Map(func(r rune) rune {
		if r >= '0' && r <= '9' {
			return -1
		}
		return unicode.ToLower(r)
	}, word)
}

var productWord = regexp.MustCompile(`(?i)^(nvidia|tesla|geforce|quadro|titan|ti|super|ada|generation|rtx|pro|blackwell|server|edition|mig|shared|nvl|pcie|mega|` +
	`(sxm|hbm)\d?e?|\d+(gb|g)?|(g?[abh]|[lptv]|vr)\d+[gs]?)$`)

// product keeps the words that GPUs are named with.
func (m *masker) product(s string) string {
	return anyWord.ReplaceAllStringFunc(s, func(word string) string {
		if m.off || productWord.MatchString(word) {
			return word
		}
		return "x"
	})
}

var chartLabel = regexp.MustCompile(`^(.+?)-(v?\d+\.\d.*)$`)

// chart masks the two halves of a label such as cert-manager-v1.20.2.
func (m *masker) chart(s string) string {
	if parts := chartLabel.FindStringSubmatch(s); parts != nil {
		return m.name(parts[1]) + "-" + m.version(parts[2])
	}
	return m.name(s)
}

// image keeps a known repository. Of a mirror it keeps the known end of the
// path, and of any other image only the digest.
func (m *masker) image(s string) string {
	if m.off || s == "" {
		return s
	}
	ref := imageref.Parse(s)
	ref.Tag, ref.Digest = m.version(ref.Tag), m.digest(ref.Digest)
	if m.repositories[ref.Repository()] {
		return ref.String()
	}
	if origin, ok := m.of.ImageOrigin(ref.String(), m.images); ok {
		return mirrorRegistry + "/" + origin
	}
	masked := imageref.Ref{Registry: MaskedRegistry, Digest: ref.Digest}
	for _, path := range m.paths {
		if len(path) > len(masked.Path) && ref.Copies(imageref.Ref{Path: path}) {
			masked.Path, masked.Tag = path, ref.Tag
		}
	}
	if masked.Path == "" {
		masked.Path = fmt.Sprintf("image-%d", m.ordinal(ref.Repository()))
	}
	return masked.String()
}

// mirrors gives the stand-ins that image uses, if the user named any mirror.
func (m *masker) mirrors(given []Mirror) []Mirror {
	var out []Mirror
	for _, mirror := range given {
		if m.off {
			out = append(out, Mirror{From: mirror.From, To: mirror.To})
		}
	}
	if m.off || len(given) == 0 {
		return out
	}
	registries := map[string]bool{}
	for _, image := range m.images {
		registries[imageref.Parse(image.Ref).Registry] = true
	}
	for _, registry := range slices.Sorted(maps.Keys(registries)) {
		out = append(out, Mirror{From: registry, To: mirrorRegistry + "/" + registry})
	}
	return out
}

func (m *masker) digest(s string) string {
	algorithm, hex, _ := strings.Cut(s, ":")
	sized := algorithm == "sha256" && len(hex) == 64 || algorithm == "sha512" && len(hex) == 128
	if m.off || sized && strings.Trim(hex, "0123456789abcdef") == "" {
		return s
	}
	return ""
}
