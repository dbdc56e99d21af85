// Package workload reads a user's manifests and measures a snapshot for them.
// It records what it finds in a snapshot.Preflight, which pkg/check judges.
package workload

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/scheduling"
)

// maxTemplates bounds the pod templates of one run, and so the time it takes to place them.
const maxTemplates = 200

// Set is the content of the files of one run.
type Set struct {
	// Namespace is that of the objects that name none.
	Namespace string
	// DryRun is nil if the API server is not to be asked.
	DryRun DryRun

	files []file
	// objects are the files' own queues, claims and the like.
	objects   []ownObject
	templates int
}

type file struct {
	path, digest string
	workloads    []*workload
}

// workload is one object that makes pods.
type workload struct {
	header
	kind
	spec   spec // nil for a kind that we do not know
	links  []text
	source tree
	// repeated is set if one before it in its file has its kind and name.
	repeated bool
	// after is how many pod templates come before it in the files.
	after int
}

type header struct {
	APIVersion string   `yaml:"apiVersion"`
	Kind       text     `yaml:"kind"`
	Metadata   metadata `yaml:"metadata"`
}

func (h header) groupKind() string {
	if group, _, ok := strings.Cut(h.APIVersion, "/"); ok {
		return h.Kind.value + "." + group
	}
	return h.Kind.value
}

// Add reads the documents of one file.
func (s *Set) Add(path string, data []byte) error {
	if before, _, joined := bytes.Cut(data, []byte("\n\ufeff")); joined {
		return yamldoc.Errorf(path, bytes.Count(before, []byte("\n"))+2, "a byte-order mark starts this line, as when files are joined; remove it, or give each file its own --workload")
	}
	roots, err := yamldoc.ParseAll(path, data)
	if err != nil {
		return blameLink(path, data, err)
	}
	if len(roots) == 0 {
		return yamldoc.Errorf(path, 0, "the file is empty; give one that holds a %s", scheduling.Kinds)
	}
	s.files = append(s.files, file{path: path, digest: fmt.Sprintf("sha256:%x", sha256.Sum256(data))})
	return s.addAll(&s.files[len(s.files)-1], roots)
}

func (s *Set) addAll(f *file, roots []*yaml.Node) error {
	for _, root := range roots {
		if err := s.addObject(f, root); err != nil {
			return err
		}
	}
	return nil
}

func (s *Set) addObject(f *file, root *yaml.Node) error {
	w := &workload{source: treeOf(root), after: s.templates}
	if err := yamldoc.Decode(f.path, root, &w.header); err != nil {
		return err
	}
	if w.APIVersion == "" || w.Kind.value == "" {
		return yamldoc.Errorf(f.path, root.Line, "this document lacks apiVersion or kind; give Kubernetes manifests, as 'kubectl apply' takes them")
	}
	if items := yamldoc.Get(root, "items"); strings.HasSuffix(w.Kind.value, "List") && items != nil {
		return s.addAll(f, items.Content)
	}
	w.Metadata.Namespace = cmp.Or(w.Metadata.Namespace, s.Namespace, "default")
	if k, known := kinds[w.groupKind()]; known {
		w.kind, w.spec = k, k.newSpec()
	}
	if w.spec == nil && !mayMakePods(w.header, root) {
		return s.addSupport(f.path, w.header, root)
	}
	count := 1
	if w.spec != nil {
		body := yamldoc.Get(root, "spec")
		if body == nil {
			return yamldoc.Errorf(f.path, root.Line, "this %s has no spec; check the indentation", w.Kind.value)
		}
		if _, whole := w.spec.(*barePod); whole {
			body = root
		}
		if err := yamldoc.Decode(f.path, body, w.spec); err != nil {
			return err
		}
		count, w.links = max(1, len(w.spec.templates())), linkKeys(root)
	}
	s.templates += count
	if s.templates > maxTemplates {
		return yamldoc.Errorf(f.path, root.Line, "more than the limit of %d pod templates in one run; check fewer workloads at a time", maxTemplates)
	}
	w.repeated = w.Metadata.Name != "" && slices.ContainsFunc(f.workloads, func(other *workload) bool {
		return other.groupKind() == w.groupKind() && other.Metadata.Namespace == w.Metadata.Namespace && other.Metadata.Name == w.Metadata.Name
	})
	f.workloads = append(f.workloads, w)
	return nil
}

func (s *Set) workloads() []*workload {
	var all []*workload
	for _, f := range s.files {
		all = append(all, f.workloads...)
	}
	return all
}

// Empty reports whether no file holds a workload.
func (s *Set) Empty() bool { return s.templates == 0 }

// HasRay reports whether a file holds one of KubeRay's kinds.
func (s *Set) HasRay() bool {
	return slices.ContainsFunc(s.workloads(), func(w *workload) bool { return strings.HasSuffix(w.api, ".ray.io") })
}

var markdownLink = regexp.MustCompile(`\[([^\[\]\n]+)\]\([^()\s]+\)`)

// linkKeys finds the keys that are Markdown links, which a quoted one survives as.
func linkKeys(n *yaml.Node) []text {
	var found []text
	for i, child := range n.Content {
		isKey := n.Kind == yaml.MappingNode &&
			(i%2 == 0 || n.Content[i-1].Value == "key" || n.Content[i-1].Value == "topologyKey")
		if link := markdownLink.FindStringSubmatch(child.Value); isKey && link != nil {
			found = append(found, text{value: link[1], line: child.Line})
		}
		found = append(found, linkKeys(child)...)
	}
	return found
}

var bareLink = regexp.MustCompile(`(?m)(?:^[ \t-]*|: +)(` + markdownLink.String() + `)`)

// blameLink rewords a syntax error that an unquoted Markdown link causes. The
// parser blames the line where the enclosing block starts.
func blameLink(path string, data []byte, err error) error {
	syntax, ok := errors.AsType[*yamldoc.Error](err)
	if !ok || syntax.Line == 0 {
		return err
	}
	line, counted := 1, 0
	for _, at := range bareLink.FindAllSubmatchIndex(data, -1) {
		line += bytes.Count(data[counted:at[2]], []byte("\n"))
		counted = at[2]
		if line < syntax.Line {
			continue
		}
		name := data[at[4]:at[5]]
		if _, still := yamldoc.ParseAll(path, slices.Concat(data[:at[2]], name, data[at[3]:])); still != nil && still.Error() == err.Error() {
			break
		}
		return yamldoc.Errorf(path, line, "not valid YAML: a Markdown link was pasted here; write %s in its place", name)
	}
	return err
}
