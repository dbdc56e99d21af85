package gittree

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
)

// The limits on what is read of one commit. docs/gate.md states them.
const (
	maxFiles = 50_000
	maxBytes = 256 << 20
)

var errTooMuch = fmt.Errorf("more than the limit of %d files or %d MiB", maxFiles, maxBytes>>20)

// Selection is some files and folders of one commit.
type Selection struct {
	Commit string
	Paths  []string // from the top of the repository
}

// Read returns a file system for each selection, rooted at the top of the
// repository. A file that several of them hold is read once. What is past a
// limit gives its error when it is opened.
func (r *Repo) Read(ctx context.Context, selections ...Selection) ([]fs.FS, error) {
	trees := make([]*tree, len(selections))
	var g errgroup.Group
	for i, s := range selections {
		g.Go(func() (err error) {
			trees[i], err = r.list(ctx, s)
			return err
		})
	}
	if err := g.Wait(); err != nil {
		return nil, err
	}
	var ids []string
	blobs := map[string][]byte{}
	systems := make([]fs.FS, len(trees))
	for i, t := range trees {
		t.blobs, systems[i] = blobs, t
		for _, e := range t.entries {
			if _, asked := blobs[e.id]; e.readable() && !asked {
				ids, blobs[e.id] = append(ids, e.id), nil
			}
		}
	}
	return systems, r.readBlobs(ctx, ids, blobs)
}

func (r *Repo) list(ctx context.Context, s Selection) (*tree, error) {
	t := newTree()
	args := append([]string{"ls-tree", "-r", "-z", "--long", "--full-tree", s.Commit, "--"}, s.Paths...)
	err := r.stream(ctx, nil, args, func(out *bufio.Reader) error {
		for total := int64(0); ; {
			line, err := out.ReadString(0)
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			name, e, err := parseEntry(line)
			if err != nil {
				return err
			}
			if e.readable() {
				total += e.size
			}
			if t.add(name, e); len(t.entries) > maxFiles || total > maxBytes {
				return errTooMuch
			}
		}
	})
	if errors.Is(err, errTooMuch) {
		return &tree{err: err}, nil
	}
	return t, err
}

// parseEntry reads "MODE TYPE ID SIZE\tPATH\x00".
func parseEntry(line string) (string, *entry, error) {
	head, name, _ := strings.Cut(strings.TrimSuffix(line, "\x00"), "\t")
	fields := strings.Fields(head)
	if len(fields) != 4 {
		return "", nil, fmt.Errorf("git ls-tree gave the unexpected line %q", line)
	}
	e := &entry{id: fields[2]}
	switch fields[0] {
	case "120000":
		e.mode = fs.ModeSymlink
	case "160000":
		e.mode = fs.ModeIrregular // a submodule
	default:
		if _, err := fmt.Sscan(fields[3], &e.size); err != nil {
			return "", nil, fmt.Errorf("git lacks the content of %s; get it with 'git fetch'", name)
		}
	}
	return name, e, nil
}

func (e *entry) readable() bool { return e.mode.IsRegular() && e.size <= yamldoc.MaxSize }

func (r *Repo) readBlobs(ctx context.Context, ids []string, into map[string][]byte) error {
	if len(ids) == 0 {
		return nil
	}
	request := strings.NewReader(strings.Join(ids, "\n") + "\n")
	return r.stream(ctx, request, []string{"cat-file", "--batch=%(objectsize)", "--buffer"}, func(out *bufio.Reader) error {
		for _, id := range ids {
			var size int
			if _, err := fmt.Fscanln(out, &size); err != nil {
				return fmt.Errorf("git lacks the object %s; get it with 'git fetch'", id)
			}
			data := make([]byte, size+1) // a line feed follows
			if _, err := io.ReadFull(out, data); err != nil {
				return err
			}
			into[id] = data[:size]
		}
		return nil
	})
}
