package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"sync"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/gate/gittree"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// trees are the three states of the repository that the gate reads.
type trees struct{ tip, mergeBase, head fs.FS }

func (r *Report) readTrees(ctx context.Context, repo *gittree.Repo) (trees, error) {
	o := r.options
	if o.Head == "" && repo.Root == "" {
		return trees{}, errors.New("there is no work tree here; name a commit with --head")
	}
	var head string
	var baseErr, headErr error
	var wg sync.WaitGroup
	wg.Go(func() { r.Base, baseErr = repo.Commit(ctx, o.Base) })
	head, headErr = repo.Commit(ctx, cmp.Or(o.Head, "HEAD"))
	wg.Wait()
	err := cmp.Or(baseErr, headErr)
	if r.MergeBase = r.Base; err == nil && r.Base != head {
		r.MergeBase, err = repo.MergeBase(ctx, r.Base, head)
	}
	if err != nil {
		return trees{}, err
	}

	paths := append([]string{o.Catalog, o.Evidence}, o.policyFiles()...)
	selections := []gittree.Selection{{Commit: r.MergeBase, Paths: paths}}
	tip := 0
	if r.Base != r.MergeBase {
		tip, selections = 1, append(selections, gittree.Selection{Commit: r.Base, Paths: o.policyFiles()})
	}
	if o.Head != "" {
		r.Head, selections = head, append(selections, gittree.Selection{Commit: head, Paths: paths})
	}
	read, err := repo.Read(ctx, selections...)
	if err != nil {
		return trees{}, err
	}
	if o.Head == "" {
		read = append(read, os.DirFS(repo.Root))
	}
	return trees{tip: read[tip], mergeBase: read[0], head: read[len(read)-1]}, nil
}

var errNoCatalog = errors.New("the catalog is gone")

func folder(root fs.FS, name string) Folder {
	sub, _ := fs.Sub(root, name) // the paths of Options are valid
	return Folder{name, sub}
}

// load returns a side even with an error: one with no leaves.
func (o Options) load(root fs.FS) (*side, error) {
	s := &side{}
	folders := []Folder{folder(root, o.Evidence)}
	if inCatalog := path.Join(o.Catalog, "evidence"); inCatalog != o.Evidence {
		folders = append(folders, folder(root, inCatalog))
	}
	var pointersErr error
	s.pointers, pointersErr = readPointers(folders)

	registry := path.Join(o.Catalog, "registry.yaml")
	if _, err := fs.Stat(root, registry); errors.Is(err, fs.ErrNotExist) {
		return s, fmt.Errorf("%w: there is no %s", errNoCatalog, registry)
	}
	open := recipe.Open
	if o.Layered {
		embedded, err := recipe.Embedded()
		if err != nil {
			return s, err
		}
		open = embedded.Extend
	}
	c, err := open(o.Catalog, folder(root, o.Catalog).FS)
	if err == nil {
		s.resolve(c)
	}
	return s, errors.Join(err, pointersErr)
}

// Policy says which policy judged the evidence.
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
}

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
	err        error
}

func (o Options) findPolicy(root fs.FS) policyFile {
	for _, name := range o.policyFiles() {
		if data, err := readFile(root, name); !errors.Is(err, fs.ErrNotExist) {
			return policyFile{name, strings.ReplaceAll(string(data), "\r", ""), err}
		}
	}
	return policyFile{}
}

func (f policyFile) parse() (policy *evidence.Policy, problem string) {
	err := f.err
	if f.name != "" && err == nil {
		policy, err = evidence.ParsePolicy(f.name, []byte(f.text))
	}
	if err != nil {
		return nil, err.Error()
	}
	return policy, ""
}

// readPolicy takes the policy from the tip of the base: the head's would let a
// change trust itself, and the merge base's would let it dodge a revocation.
func (r *Report) readPolicy(t trees) *evidence.Policy {
	tip, before, after := r.options.findPolicy(t.tip), r.options.findPolicy(t.mergeBase), r.options.findPolicy(t.head)
	policy, problem := tip.parse()
	r.Policy = Policy{
		File: tip.name, Error: problem, AnyRegistry: policy != nil && len(policy.Registries) == 0,
		Changed: before.name != after.name || before.text != after.text,
	}
	if r.Policy.Changed {
		_, r.Policy.HeadError = after.parse()
	}
	return policy
}
