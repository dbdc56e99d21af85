package recipe

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"sync"
	"unicode/utf8"
)

// ChartDigest is the SHA-256 of the names and contents of the files of a
// component's chart, or kustomization, if they lie in the catalog; else "".
func (c *Catalog) ChartDigest(component *Component) (string, error) {
	folder := path.Clean(strings.TrimPrefix(component.Source, folderSource))
	if component.Source == "" || strings.Contains(folder, ":") || !fs.ValidPath(folder) {
		return "", nil
	}
	// Like a repository, the folder may hold the chart under its name.
	if c.files.has(path.Join(folder, component.Chart, "Chart.yaml")) {
		folder = path.Join(folder, component.Chart)
	}
	once, _ := c.charts.LoadOrStore(folder, sync.OnceValues(func() (string, error) { return c.folderDigest(folder) }))
	return once.(func() (string, error))()
}

func (c *Catalog) folderDigest(folder string) (string, error) {
	_, err := fs.Stat(c.layers, folder)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	top := layer{label: c.layers[len(c.layers)-1].label, fsys: c.layers}
	sum := sha256.New()
	err = fs.WalkDir(c.layers, folder, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return top.failed(name, err)
		}
		leftOut := entry.Name() == ".git" || entry.Name() == ".DS_Store" || name == "evidence"
		switch {
		case entry.IsDir() && leftOut:
			return fs.SkipDir
		case entry.IsDir() || leftOut:
			return nil
		case !entry.Type().IsRegular():
			return top.failed(name, errors.New("a chart holds no links or special files; put the file itself here"))
		}
		data, err := top.read(name)
		if utf8.Valid(data) { // git may check text out with either line end
			data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
		}
		fmt.Fprintf(sum, "%x %q\n", sha256.Sum256(data), strings.TrimPrefix(name, folder+"/"))
		return err
	})
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("sha256:%x", sum.Sum(nil)), nil
}

// DiffCharts lists the local charts of the recipe of that name whose content is
// another in other. Like [Catalog.Diff], it is quick over many recipes.
func (c *Catalog) DiffCharts(other *Catalog, name string) ([]Change, error) {
	from, errFrom := c.encode(name)
	to, errTo := other.encode(name)
	if err := cmp.Or(errFrom, errTo); err != nil {
		return nil, err
	}
	var changes []Change
	for _, before := range from.Components {
		found := to.Component(before.Name)
		if found == nil || found.Source != before.Source { // Diff has that
			continue
		}
		after := *found
		before.ChartDigest, _ = c.ChartDigest(&before) // one that is being mended counts as none
		after.ChartDigest, errTo = other.ChartDigest(&after)
		if errTo != nil {
			return nil, errTo
		}
		changes = append(changes, DiffChart(&before, &after)...)
	}
	return changes, nil
}

// DiffChart is empty if two components have the same ChartDigest.
func DiffChart(a, b *Component) []Change {
	if a.ChartDigest == b.ChartDigest {
		return nil
	}
	const shown = len("sha256:") + 12
	short := func(digest string) string { return digest[:min(len(digest), shown)] }
	return []Change{{What: a.Name + " chart content", From: short(a.ChartDigest), To: short(b.ChartDigest)}}
}
