// Package images finds the container images that Kubernetes manifests name.
// Its rules go by the names and shapes of fields, and know no chart.
package images

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/imageref"
)

// The classes of a place that names an image.
const (
	Pod      = "pod"      // a container of a workload, hooks included
	Operand  = "operand"  // handed to a program that may start it
	Disabled = "disabled" // in a block that is switched off
)

// Found is one place that names an image.
type Found struct {
	Image string `json:"image"`
	Class string `json:"class"`
	// Incomplete marks a reference that cannot be pulled as it stands.
	Incomplete bool   `json:"incomplete,omitempty"`
	Hook       string `json:"hook,omitempty"`
	Where      string `json:"where"` // Kind/name/field
	Line       int    `json:"line"`
}

// maxEmbedding is how many times YAML is looked for inside YAML.
const maxEmbedding = 3

var workloadKinds = []string{
	"Pod", "PodTemplate", "Deployment", "DaemonSet", "StatefulSet", "ReplicaSet",
	"ReplicationController", "Job", "CronJob", "DeploymentConfig", "Rollout",
}

// pulled is how some versions of Helm name the chart that they fetched. Where the
// outputs of several runs are joined, it would read as part of the object before.
var pulled = regexp.MustCompile(`(?m)^Pulled: \S+\r?\nDigest: \S+`)

// Extract returns every place in a stream of YAML documents that names an
// image. A reference that is malformed is an error, since leaving it out would
// make the list look whole.
func Extract(file string, data []byte) ([]Found, error) {
	roots, err := yamldoc.ParseAllUpTo(file, pulled.ReplaceAll(data, []byte("\n")), yamldoc.MaxSnapshotSize)
	if err != nil {
		return nil, err
	}
	w := walker{file: file}
	for _, root := range roots {
		w.document(root)
	}
	return w.found, errors.Join(w.errs...)
}

type walker struct {
	file  string
	found []Found
	errs  []error
}

// place is where the walk is.
type place struct {
	object    string // Kind/name
	hook      string
	path      string
	name      name // of the key, flag or variable that holds the value
	workload  bool
	container bool
	off       bool
	defaults  parts // the registry and tag that an outer block gives bare names
	embedding int
	line      int // set inside embedded text, whose own lines mean nothing to the reader
}

func (p place) key(key string) place {
	if p.path != "" {
		p.path += "."
	}
	p.path += key
	p.name, p.container = nameOf(key), false
	return p
}

func (p place) index(label string) place {
	p.path += "[" + label + "]"
	return p
}

func (w *walker) document(root *yaml.Node) {
	kind := yamldoc.Text(root, "kind")
	items := yamldoc.Get(root, "items")
	switch {
	case root.Kind == yaml.ScalarNode || yamldoc.Get(root, "Error") != nil: // the latter is Helm's failure, piped in
		w.errs = append(w.errs, yamldoc.Errorf(w.file, root.Line,
			"this is text, not a Kubernetes object; give the output of helm template"))
		return
	case root.Kind == yaml.SequenceNode:
		items = root
	case kind == "CustomResourceDefinition":
		return // a schema's examples are not deployed
	case !strings.HasSuffix(kind, "List"):
		items = nil
	}
	if items != nil {
		for _, item := range items.Content {
			w.document(item)
		}
		return
	}
	w.object(root, place{
		object:   kind + "/" + yamldoc.Text(root, "metadata", "name"),
		hook:     strings.ReplaceAll(yamldoc.Text(root, "metadata", "annotations", "helm.sh/hook"), " ", ""),
		workload: slices.Contains(workloadKinds, kind),
	})
}

func (w *walker) object(root *yaml.Node, at place) {
	var rest []field
	for _, f := range fieldsOf(root) {
		switch f.key {
		case "status":
		case "data", "stringData":
			w.labelled(fieldsOf(f.value), at.key(f.key))
		default:
			rest = append(rest, f)
		}
	}
	w.mapping(rest, at)
}

func (w *walker) walk(n *yaml.Node, at place) {
	switch n = yamldoc.Get(n); n.Kind {
	case yaml.MappingNode:
		w.mapping(fieldsOf(n), at)
	case yaml.SequenceNode:
		w.sequence(n, at)
	default:
		w.scalar(n, at)
	}
}

func (w *walker) mapping(fields []field, at place) {
	at.off = at.off || switchedOff(fields)
	if hub, tag := find(fields, "hub", "registry"), find(fields, "tag"); hub.text() != "" && tag.text() != "" {
		at.defaults = parts{registry: hub, tag: tag}
	}
	if at.container {
		fields = w.container(fields, at)
	} else {
		fields = w.block(fields, at)
	}
	for _, f := range w.siblings(fields, at.key) {
		next := at.key(f.key)
		switch f.key {
		case "labels", "matchLabels", "managedFields", "description", "example", "kubectl.kubernetes.io/last-applied-configuration":
			continue
		case "containers", "initContainers", "ephemeralContainers":
			next.container = true
		}
		// In `images: {proxy: ...}` the outer key says what the values are.
		if at.name.last() == "images" && next.name.role() == other {
			next.name = at.name
		}
		w.walk(f.value, next)
	}
}

// container takes a container's image, which is one whatever it looks like.
func (w *walker) container(fields []field, at place) []field {
	image := find(fields, "image")
	if !at.workload || at.embedding > 0 || image.text() == "" {
		return w.block(fields, at)
	}
	at = at.key("image")
	switch s := image.text(); {
	case s == "auto": // a placeholder that an injection webhook replaces
	case valid(s):
		w.add(s, Pod, image.value, at)
	default:
		w.malformed(s, image.value, at)
	}
	return without(fields, image)
}

func (w *walker) sequence(n *yaml.Node, at place) {
	if at.name.last() == "args" || at.name.last() == "command" {
		w.labelled(flagsOf(n), at)
		return
	}
	var variables []field
	for i, item := range n.Content {
		label := yamldoc.Text(item, "name")
		if value := yamldoc.Get(item, "value"); label != "" && value != nil && len(item.Content) == 4 {
			variables = append(variables, newField(label, value))
			continue
		}
		if label == "" {
			label = strconv.Itoa(i)
		}
		w.walk(item, at.index(label))
	}
	w.labelled(variables, at)
}

// labelled walks flags, variables or the keys of a ConfigMap.
func (w *walker) labelled(fields []field, at place) {
	enter := func(key string) place {
		next := at.index(key)
		next.name = nameOf(key)
		return next
	}
	for _, f := range w.siblings(fields, enter) {
		if f.name.last() != "example" {
			w.walk(f.value, enter(f.key))
		}
	}
}

func (w *walker) scalar(n *yaml.Node, at place) {
	s := strings.TrimSpace(n.Value)
	if !strings.ContainsAny(s, ":/") {
		return
	}
	if roots := embedded(s, at); roots != nil {
		at.embedding++
		at.line, at.name = at.lineOf(n), nil
		for _, root := range roots {
			if yamldoc.Text(root, "kind") != "CustomResourceDefinition" {
				w.walk(root, at)
			}
		}
		return
	}
	for _, word := range wordsOf(s, at.name) {
		w.consider(word.text, word.evidence, n, at)
	}
}

// embedded returns the YAML or JSON documents that a text holds, if that is all it holds.
func embedded(s string, at place) []*yaml.Node {
	if at.embedding >= maxEmbedding || !strings.Contains(s, ": ") && !strings.Contains(s, "\":") || strings.Contains(s, "#!") {
		return nil
	}
	roots, err := yamldoc.ParseAll("", []byte(s))
	if err != nil || slices.ContainsFunc(roots, isProse) {
		return nil
	}
	return roots
}

// isProse catches a script that parses as YAML by luck, with commands for keys.
func isProse(root *yaml.Node) bool {
	return root.Kind == yaml.ScalarNode ||
		slices.ContainsFunc(fieldsOf(root), func(f field) bool { return strings.Contains(f.key, " ") })
}

// consider adds s if, given what its surroundings say, it is an image.
func (w *walker) consider(s string, e evidence, n *yaml.Node, at place) bool {
	s = strings.TrimPrefix(s, "docker://")
	name, _, pinned := strings.Cut(s, "@")
	switch {
	case e.admits(s):
		w.add(s, Operand, n, at)
	case pinned && valid(name) && (e >= named || strings.Contains(s, "@sha256:")) && e.admits(name+"@"+anyDigest):
		w.malformed(s, n, at)
	default:
		return false
	}
	return true
}

func (w *walker) add(s, class string, n *yaml.Node, at place) {
	if at.off {
		class = Disabled
	}
	ref := imageref.Parse(s)
	w.found = append(w.found, Found{
		Image: ref.String(), Class: class, Incomplete: ref.Tag == "" && ref.Digest == "",
		Hook: at.hook, Where: at.object + "/" + at.path, Line: at.lineOf(n),
	})
}

func (w *walker) malformed(s string, n *yaml.Node, at place) {
	want := "write [REGISTRY/]NAME[:TAG][@DIGEST], with NAME in lower case"
	if name, _, pinned := strings.Cut(s, "@"); pinned && valid(name) {
		want = "a digest is sha256: and 64 hex digits"
	}
	w.errs = append(w.errs, yamldoc.Errorf(w.file, at.lineOf(n),
		"%s/%s: %q is not an image reference; %s", at.object, at.path, s, want))
}

func (p place) lineOf(n *yaml.Node) int {
	if p.line != 0 {
		return p.line
	}
	return n.Line
}
