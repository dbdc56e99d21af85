// Package gittree reads folders of git commits as file systems. It checks
// nothing out, so no hook, filter or file of those commits is ever run.
package gittree

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
)

// Repo is a git repository.
type Repo struct {
	// Root is the top of the work tree, or "" if the repository is bare.
	Root   string
	dir    string
	prefix string // from Root to dir
}

// Open finds the repository that holds dir. It refuses a shallow clone, in
// which git may miss the merge base or find an older one.
func Open(ctx context.Context, dir string) (*Repo, error) {
	r := &Repo{dir: dir}
	out, err := r.output(ctx, "rev-parse", "--is-shallow-repository", "--is-inside-work-tree", "--show-prefix", "--show-cdup")
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("git is not on the PATH; install it")
	} else if err != nil {
		return nil, fmt.Errorf("%w; run this inside the repository", err)
	}
	lines := append(strings.Split(out, "\n"), "", "", "")
	if lines[0] == "true" {
		return nil, errors.New("this is a shallow clone, so the merge base cannot be told; get the history with\n" +
			"  git fetch --unshallow\nor give actions/checkout 'fetch-depth: 0'")
	}
	r.prefix = lines[2]
	if lines[1] == "true" {
		r.Root = filepath.Join(dir, lines[3])
	}
	return r, nil
}

// Path turns a path that the user typed into one from the top of the repository.
func (r *Repo) Path(typed string) (string, error) {
	name := typed
	if filepath.IsAbs(typed) {
		here, err := filepath.Abs(r.dir)
		if err == nil {
			name, err = filepath.Rel(here, typed)
		}
		if err != nil {
			return "", err
		}
	}
	name = path.Join(r.prefix, filepath.ToSlash(name))
	if !filepath.IsLocal(name) {
		return "", fmt.Errorf("%s is outside the repository, so git has no history of it; name a path inside", typed)
	}
	return name, nil
}

// Commit resolves a branch, a tag or any other revision.
func (r *Repo) Commit(ctx context.Context, ref string) (string, error) {
	id, err := r.output(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if err == nil && !strings.HasPrefix(id, "^") {
		return id, nil
	}
	return "", cmp.Or(ctx.Err(), fmt.Errorf("unknown ref %q; check its spelling, or get it with 'git fetch'", ref))
}

// MergeBase is the commit at which two others parted.
func (r *Repo) MergeBase(ctx context.Context, a, b string) (string, error) {
	id, err := r.output(ctx, "merge-base", a, b)
	if err == nil {
		return id, nil
	}
	return "", cmp.Or(ctx.Err(), fmt.Errorf("%.12s and %.12s have no commit in common; name the branch that this one came from", a, b))
}

func (r *Repo) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", append([]string{"--literal-pathspecs"}, args...)...)
	cmd.Dir = r.dir
	return cmd
}

func (r *Repo) output(ctx context.Context, args ...string) (string, error) {
	var out []byte
	err := r.stream(ctx, nil, args, func(stdout *bufio.Reader) (err error) {
		out, err = io.ReadAll(stdout)
		return err
	})
	return strings.TrimSuffix(string(out), "\n"), err
}

// stream runs git and hands its output to read. If read gives up, git is stopped.
func (r *Repo) stream(ctx context.Context, stdin io.Reader, args []string, read func(*bufio.Reader) error) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var stderr bytes.Buffer
	cmd := r.command(ctx, args...)
	cmd.Stdin, cmd.Stderr = stdin, &stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	readErr := read(bufio.NewReaderSize(stdout, 64<<10))
	if readErr != nil {
		stop()
	}
	err = cmd.Wait()
	if err != nil && stderr.Len() > 0 {
		return fmt.Errorf("git: %s", strings.TrimPrefix(strings.TrimSpace(stderr.String()), "fatal: "))
	}
	return cmp.Or(readErr, err)
}
