package cli_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"flag"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/catalog/imagelock"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
	"github.com/aicr-toolkit/aicr/tools/testenv"
)

var releasedBin = flag.String("released-bin", "", "run the aicr in this `folder`, and write the samples of its output that are missing")

// forEachRelease runs a subtest for each folder of testdata/released.
func forEachRelease(t *testing.T, test func(t *testing.T, dir string)) {
	released, err := filepath.Abs("testdata/released")
	require.NoError(t, err)
	require.DirExists(t, filepath.Join(released, "f4fc548"), "a release's samples stay")
	entries, err := os.ReadDir(released)
	require.NoError(t, err)
	for _, entry := range entries {
		if entry.IsDir() {
			t.Run(entry.Name(), func(t *testing.T) { test(t, filepath.Join(released, entry.Name())) })
		}
	}
}

func readSample(t *testing.T, dir, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	require.NoError(t, err)
	return data
}

// releasedCatalog returns the files of the release's recipes folder.
func releasedCatalog(t *testing.T, dir string) fstest.MapFS {
	t.Helper()
	unzipped, err := gzip.NewReader(bytes.NewReader(readSample(t, dir, "recipes.tar.gz")))
	require.NoError(t, err)
	archive := tar.NewReader(unzipped)
	files := fstest.MapFS{}
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files
		}
		require.NoError(t, err)
		if header.Typeflag != tar.TypeReg {
			continue
		}
		data, err := io.ReadAll(archive)
		require.NoError(t, err)
		files[strings.TrimPrefix(header.Name, "recipes/")] = &fstest.MapFile{Data: data}
	}
}

// If this fails, the evidence that people have published for these files has gone stale.
func TestReleasedRecipesKeepTheirDigests(t *testing.T) {
	forEachRelease(t, func(t *testing.T, dir string) {
		catalog, err := recipe.Open("recipes", releasedCatalog(t, dir))
		require.NoError(t, err)

		digests := map[string]string{}
		_, rows, _ := strings.Cut(string(readSample(t, dir, "digests.tsv")), "\n")
		for row := range strings.Lines(rows) {
			name, digest, _ := strings.Cut(strings.TrimSpace(row), "\t")
			digests[name] = digest
			r, err := catalog.Recipe(name)
			require.NoError(t, err)
			assert.Equal(t, digest, r.Digest(), name)
		}

		require.NotEmpty(t, catalog.Leaves())
		for _, leaf := range catalog.Leaves() {
			assert.Contains(t, digests, leaf.Name)
		}
	})
}

// rewriter makes a function that reads a file and writes it again.
func rewriter[T interface{ Marshal() ([]byte, error) }](parse func(string, []byte) (T, error)) func(string, []byte) ([]byte, error) {
	return func(name string, data []byte) ([]byte, error) {
		parsed, err := parse(name, data)
		if err != nil {
			return nil, err
		}
		return parsed.Marshal()
	}
}

func TestReleasedFilesOpenWhole(t *testing.T) {
	rewriters := map[string]func(string, []byte) ([]byte, error){
		"recipe.yaml":      rewriter(recipe.Parse),
		"recipe.json":      rewriter(recipe.Parse),
		"snapshot.yaml":    rewriter(snapshot.Parse),
		"pointer.yaml":     rewriter(evidence.ParsePointer),
		"images.lock.yaml": rewriter(imagelock.Parse),
	}
	forEachRelease(t, func(t *testing.T, dir string) {
		for name, rewrite := range rewriters {
			t.Run(name, func(t *testing.T) {
				sample := readSample(t, dir, name)
				again, err := rewrite(name, sample)
				require.NoError(t, err)

				want, err := fieldsOf(name, sample)
				require.NoError(t, err)
				got, err := fieldsOf(name, again)
				require.NoError(t, err)
				require.NotEmpty(t, want)
				assert.Empty(t, missing(want, got, field.withValue))
			})
		}
	})
}

// TestReleasedOutputsKeepTheirFields runs each release's outputs.txtar beside its
// recipes folder. The script has $RELEASE, its own folder; $CORPUS, the release's
// bundles; and $REGISTRY, an empty registry.
func TestReleasedOutputsKeepTheirFields(t *testing.T) {
	forEachRelease(t, func(t *testing.T, dir string) {
		corpus, err := filepath.Abs(filepath.Join("../evidence/testdata/corpus", filepath.Base(dir)))
		require.NoError(t, err)
		catalog := releasedCatalog(t, dir)
		commands := testenv.ScriptCommands()
		commands["keeps"] = keeps

		testscript.Run(t, testscript.Params{
			Dir:                 dir,
			RequireExplicitExec: true,
			Cmds:                commands,
			Setup: func(env *testscript.Env) error {
				server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
				env.Defer(server.Close)
				env.Setenv("REGISTRY", server.Listener.Addr().String())
				env.Setenv("RELEASE", dir)
				env.Setenv("CORPUS", corpus)
				env.Setenv("HOME", env.WorkDir)
				if *releasedBin != "" {
					env.Setenv("PATH", *releasedBin+string(os.PathListSeparator)+env.Getenv("PATH"))
				}
				return os.CopyFS(filepath.Join(env.WorkDir, "recipes"), catalog)
			},
		})
	})
}

// keeps SAMPLE requires stdout to have every field of that sample, with its type.
func keeps(ts *testscript.TestScript, _ bool, args []string) {
	path := filepath.Join(ts.Getenv("RELEASE"), "outputs", args[0])
	output := []byte(ts.ReadFile("stdout"))
	sample, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) && *releasedBin != "" {
		ts.Check(os.MkdirAll(filepath.Dir(path), 0o755))
		ts.Check(os.WriteFile(path, output, 0o644))
		return
	}
	ts.Check(err)

	want, err := fieldsOf(path, sample)
	ts.Check(err)
	got, err := fieldsOf(path, output)
	ts.Check(err)
	if len(want) == 0 {
		ts.Fatalf("%s has no field", args[0])
	}
	lost := missing(want, got, field.withType)
	if len(lost) > 0 {
		ts.Fatalf("the output lacks what %s has:\n%s", args[0], strings.Join(lost, "\n"))
	}
}
