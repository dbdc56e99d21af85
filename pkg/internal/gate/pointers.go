package gate

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
)

// Folder is a folder of files, with the name that reports give it.
type Folder struct {
	Name string
	FS   fs.FS
}

// pointer is all that the evidence folders hold for one recipe.
type pointer struct {
	files  []string
	merged *evidence.Pointer
	err    error // why some file cannot be read
	texts  []string
}

// same ignores comments, layout and where the files are.
func (p *pointer) same(other *pointer) bool {
	switch {
	case p == nil || other == nil:
		return p == other
	case p.err != nil || other.err != nil:
		return p.err != nil && other.err != nil && slices.Equal(p.texts, other.texts)
	}
	return reflect.DeepEqual(p.merged, other.merged)
}

// readPointers finds NAME.yaml, and any YAML file under NAME/, in each folder.
func readPointers(folders []Folder) (map[string]*pointer, error) {
	found := map[string]*pointer{}
	for _, folder := range folders {
		err := fs.WalkDir(folder.FS, ".", func(file string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			name := recipeOf(file)
			if name != "" && !entry.IsDir() {
				found[name] = cmp.Or(found[name], &pointer{})
				found[name].add(folder, file, entry)
			}
			return nil
		})
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return found, fmt.Errorf("cannot read the pointers in %s: %w", folder.Name, err)
		}
	}
	return found, nil
}

func recipeOf(file string) string {
	ext := path.Ext(file)
	name, _, _ := strings.Cut(strings.TrimSuffix(file, ext), "/")
	if ext != ".yaml" && ext != ".yml" || name == "policy" || name == "allowlist" || strings.HasPrefix(name, ".") {
		return ""
	}
	return name
}

func (p *pointer) add(folder Folder, file string, entry fs.DirEntry) {
	shown := path.Join(folder.Name, file)
	p.files = append(p.files, shown)
	if !entry.Type().IsRegular() {
		p.err = cmp.Or(p.err, yamldoc.Errorf(shown, 0, "a link is not followed; put the pointer itself here"))
		return
	}
	data, err := readFile(folder.FS, file)
	p.texts = append(p.texts, strings.ReplaceAll(string(data), "\r", ""))
	var one *evidence.Pointer
	if err == nil {
		one, err = evidence.ParsePointer(shown, data)
	}
	switch {
	case err != nil:
		p.err = cmp.Or(p.err, err)
	case p.merged == nil:
		p.merged = one
	case p.merged.Recipe != one.Recipe:
		p.err = cmp.Or(p.err, yamldoc.Errorf(shown, 0, "it names the recipe %s, and %s names %s; remove one", one.Recipe, p.files[0], p.merged.Recipe))
	default:
		p.merged.Attestations = append(p.merged.Attestations, one.Attestations...)
	}
}

// readFile reads one byte more than any parser takes, so that it is the parser that refuses.
func readFile(fsys fs.FS, name string) ([]byte, error) {
	f, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, yamldoc.MaxSize+1))
}
