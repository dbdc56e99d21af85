package probe

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/fabric"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/probing"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/recipes"
)

const (
	// AllReduceCheck is the name of the plain NCCL check, and starts the names of the others.
	AllReduceCheck = fabric.AllReduce
	templateDir    = fabric.Dir
	customName     = "custom"
)

// securityLevels are the Pod Security levels, the strictest first.
func securityLevels() []string { return []string{"restricted", "baseline", "privileged"} }

// A Template is the pod that an NCCL job runs on each node.
type Template struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	// PodSecurity is the level that the pod meets.
	PodSecurity string `json:"podSecurity"`
	// WholeNode names resources, beside the GPUs, of which the pod takes all that its node has.
	WholeNode []string `json:"wholeNode"`
	// OneOf names what a shared device may be called. The pod takes one of the first that its node has.
	OneOf []string `json:"oneOf"`
	// ComputeDomain keeps the job in one NVLink clique, and gives its pods an IMEX channel.
	ComputeDomain bool                   `json:"computeDomain"`
	Pod           corev1.PodTemplateSpec `json:"pod"`

	name, digest string
	script       []byte
	minNodes     int
	// custom is set unless both the pod and the script are those that come with aicr.
	custom bool
}

// LoadTemplate reads the job of an NCCL check: the user's file if one is named, or else the recipe's choice.
func LoadTemplate(catalog fs.FS, r *recipe.Recipe, check, file string) (*Template, error) {
	t := &Template{name: customName}
	var data []byte
	var err error
	if file != "" {
		data, err = yamldoc.ReadFile(file, yamldoc.MaxSize)
	} else {
		t.name = cmp.Or(probing.Setting(r, check, check+".template"), usualTemplate(r, check))
		file = templateDir + t.name + ".yaml"
		data, err = readCatalog(catalog, file)
		if err != nil {
			err = fmt.Errorf("%s.template is %q, and the catalog has no %s; use one of %s", check, t.name, file, strings.Join(fabric.Templates(), ", "))
		}
	}
	if err == nil {
		err = t.parse(file, data)
	}
	if err == nil {
		t.script, err = readCatalog(catalog, templateDir+"launch.sh")
	}
	if err == nil {
		t.minNodes, err = count(r, check, check+".min-nodes", 2)
	}
	t.script = []byte(plainText(t.script))
	t.custom = t.name == customName || !isEmbedded(file, data) || !isEmbedded(templateDir+"launch.sh", t.script)
	t.digest = fmt.Sprintf("sha256:%x", sha256.Sum256(slices.Concat(data, t.script)))
	return t, err
}

// plainText undoes what an editor or a checkout on Windows does to a file.
func plainText(data []byte) string {
	return strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r", "")
}

func isEmbedded(name string, data []byte) bool {
	own, err := fs.ReadFile(recipes.FS(), name)
	return err == nil && plainText(own) == plainText(data)
}

// readCatalog falls back on the embedded catalog, since one of NVIDIA/aicr has no templates.
func readCatalog(catalog fs.FS, name string) ([]byte, error) {
	data, err := fs.ReadFile(catalog, name)
	if errors.Is(err, fs.ErrNotExist) {
		return fs.ReadFile(recipes.FS(), name)
	}
	return data, err
}

func usualTemplate(r *recipe.Recipe, check string) string {
	has := func(component string) bool { return r.Component(component) != nil }
	return fabric.Cluster{Service: r.Criteria.Service, Accelerator: r.Criteria.Accelerator, Has: has}.Usual(check)
}

// sharedDevice returns the first of OneOf that the node offers, or "".
func (t *Template) sharedDevice(n node) string {
	for _, name := range t.OneOf {
		if n.Allocatable[name] > 0 {
			return name
		}
	}
	return ""
}

func (t *Template) parse(file string, data []byte) error {
	root, err := yamldoc.Parse(file, data)
	if err != nil {
		return err
	}
	if yamldoc.Text(root, "apiVersion") != "aicr-toolkit/v1" || yamldoc.Text(root, "kind") != "NCCLTemplate" {
		return yamldoc.Errorf(file, 0, "it needs apiVersion aicr-toolkit/v1 and kind NCCLTemplate; see docs/probes.md")
	}
	// Kubernetes' types have only JSON tags.
	if err := yaml.UnmarshalStrict(data, t); err != nil {
		return yamldoc.Errorf(file, 0, "%v", err)
	}
	t.PodSecurity = cmp.Or(t.PodSecurity, "baseline")
	switch {
	case !slices.Contains(securityLevels(), t.PodSecurity):
		return yamldoc.Errorf(file, 0, "podSecurity must be one of %s", strings.Join(securityLevels(), ", "))
	case len(t.Pod.Spec.Containers) == 0:
		return yamldoc.Errorf(file, 0, "pod.spec.containers is empty; its first container must run the test")
	}
	return nil
}

// podSecurity is the strictest level that all of a run's pods meet.
func podSecurity(templates map[string]*Template) string {
	level := 0
	for _, t := range templates {
		level = max(level, slices.Index(securityLevels(), t.PodSecurity))
	}
	return securityLevels()[level]
}
