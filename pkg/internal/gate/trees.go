package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"sync"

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
	r.MergeBase = r.Base
	if err == nil && r.Base != head {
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
	inCatalog := path.Join(o.Catalog, "evidence")
	if inCatalog != o.Evidence {
		folders = append(folders, folder(root, inCatalog))
	}
	var pointersErr error
	s.pointers, pointersErr = readPointers(folders)

	registry := path.Join(o.Catalog, "registry.yaml")
	_, err := fs.Stat(root, registry)
	if errors.Is(err, fs.ErrNotExist) {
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
