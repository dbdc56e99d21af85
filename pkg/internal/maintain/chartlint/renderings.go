package chartlint

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// renderings stand in for charts that are not at hand: COMPONENT.yaml is what
// one rendered to with some values, and crds.tsv lists the CRDs cut from those files.
type renderings struct {
	dir  string
	crds map[string][]crd // by component
}

func openRenderings(dir string) (*renderings, error) {
	r := &renderings{dir: dir, crds: map[string][]crd{}}
	if dir == "" {
		return r, nil
	}
	if _, err := os.ReadDir(dir); err != nil {
		return nil, fmt.Errorf("%w; name a folder of charts", err)
	}
	path := filepath.Join(dir, "crds.tsv")
	data, err := yamldoc.ReadFile(path, yamldoc.MaxSize)
	if errors.Is(err, fs.ErrNotExist) {
		return r, nil
	} else if err != nil {
		return nil, err
	}
	table := csv.NewReader(bytes.NewReader(data))
	table.Comma = '\t'
	rows, err := table.ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	header := []string{"component", "group", "versions", "kind", "plural", "scope"}
	if len(rows) == 0 || !slices.Equal(rows[0], header) {
		return nil, fmt.Errorf("%s must start with the columns %s, between tabs", path, strings.Join(header, ", "))
	}
	for _, row := range rows[1:] {
		r.crds[row[0]] = append(r.crds[row[0]], crd{schema.GroupKind{Group: row[1], Kind: row[3]}, row[4], strings.Split(row[2], ",")})
	}
	return r, nil
}

// of gives an unseen release unless there is a rendering that names the pinned version.
func (r *renderings) of(c *recipe.Component) (*release, error) {
	if r.dir == "" {
		return &release{}, nil
	}
	path := filepath.Join(r.dir, c.Name+".yaml")
	data, err := yamldoc.ReadFile(path, yamldoc.MaxSnapshotSize)
	if errors.Is(err, fs.ErrNotExist) {
		return &release{}, nil
	} else if err != nil {
		return nil, err
	}
	rel := &release{coverage: otherValues, crds: slices.Clone(r.crds[c.Name])}
	if err := rel.read(path, data, c.Namespace); err != nil {
		return nil, err
	}
	pinned := `\bv?` + regexp.QuoteMeta(strings.TrimPrefix(c.Version, "v")) + `\b`
	if named, _ := regexp.Match(pinned, data); !named && len(rel.objects) > 0 {
		return &release{}, nil
	}
	return rel, nil
}
