package recipe

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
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

// folderDigest goes on into the catalog's folders that the chart depends on.
func (c *Catalog) folderDigest(folder string) (string, error) {
	_, err := fs.Stat(c.layers, folder)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	sum, folders := sha256.New(), []string{folder}
	for i := 0; i < len(folders); i++ {
		err := c.eachChartFile(folders[i], func(name string, data []byte) {
			fmt.Fprintf(sum, "%x %q\n", sha256.Sum256(data), strings.TrimPrefix(name, folder+"/"))
			for _, dependency := range localDependencies(name, data) {
				if !slices.Contains(folders, dependency) && c.files.has(path.Join(dependency, "Chart.yaml")) {
					folders = append(folders, dependency)
				}
			}
		})
		if err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("sha256:%x", sum.Sum(nil)), nil
}

func (c *Catalog) eachChartFile(folder string, visit func(name string, data []byte)) error {
	top := layer{label: c.layers[len(c.layers)-1].label, fsys: c.layers}
	return fs.WalkDir(c.layers, folder, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return top.failed(name, err)
		}
		leftOut := entry.Name() == ".git" || name == "evidence"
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
		// Helm would render a template of that name, so the Finder's file is known by its content too.
		if entry.Name() != ".DS_Store" || !bytes.HasPrefix(data, []byte("\x00\x00\x00\x01Bud1")) {
			visit(name, data)
		}
		return err
	})
}

// localDependencies are the folders that a chart's file names with file://.
func localDependencies(name string, data []byte) (folders []string) {
	var chart struct {
		Dependencies []struct {
			Repository string `yaml:"repository"`
		} `yaml:"dependencies"`
	}
	if path.Base(name) != "Chart.yaml" && path.Base(name) != "requirements.yaml" {
		return nil
	}
	root, err := yamldoc.Parse(name, data)
	if err != nil || yamldoc.Decode(name, root, &chart) != nil {
		return nil // nor can Helm install it
	}
	for _, dependency := range chart.Dependencies {
		if folder, isLocal := strings.CutPrefix(dependency.Repository, folderSource); isLocal {
			folders = append(folders, path.Join(path.Dir(name), folder))
		}
	}
	return folders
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
