package bomcli_test

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/rogpeppe/go-internal/testscript"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	helmregistry "helm.sh/helm/v4/pkg/registry"
	"helm.sh/helm/v4/pkg/repo/v1"

	"github.com/aicr-toolkit/aicr/pkg/bomcli"
	"github.com/aicr-toolkit/aicr/tools/testenv"
	"github.com/aicr-toolkit/aicr/tools/testimage"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"aicr-bom": func() { os.Exit(bomcli.Main()) }})
}

// TestScripts runs testdata/script. A script has $REPOSITORY, which serves its
// folder served; $REGISTRY, an empty registry; and $ROOT, the checkout.
func TestScripts(t *testing.T) {
	commands := testenv.ScriptCommands()
	commands["publish"], commands["requests"], commands["expand"] = publish, requests, expand
	commands["image"], commands["sboms"] = image, sboms
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script", RequireExplicitExec: true, Cmds: commands,
		Setup: func(env *testscript.Env) error {
			count := &atomic.Int32{}
			files := http.FileServer(http.Dir(filepath.Join(env.WorkDir, "served")))
			repository := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				count.Add(1)
				files.ServeHTTP(w, r)
			}))
			images := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
			env.Defer(repository.Close)
			env.Defer(images.Close)
			env.Values["requests"] = count
			env.Setenv("REPOSITORY", repository.URL)
			env.Setenv("REGISTRY", images.Listener.Addr().String())
			env.Setenv("HOME", env.WorkDir)
			root, err := filepath.Abs("../..")
			env.Setenv("ROOT", root)
			return err
		},
	})
}

// publish DIR VERSION puts a chart in the repository and in the registry.
func publish(ts *testscript.TestScript, _ bool, args []string) {
	chart, err := loader.Load(ts.MkAbs(args[0]))
	ts.Check(err)
	chart.Metadata.Version = args[1]
	path, err := chartutil.Save(chart, ts.MkAbs("served"))
	ts.Check(err)
	index, err := repo.IndexDirectory(ts.MkAbs("served"), "")
	ts.Check(err)
	ts.Check(index.WriteFile(ts.MkAbs("served/index.yaml"), 0o644))
	client, err := helmregistry.NewClient(helmregistry.ClientOptPlainHTTP(), helmregistry.ClientOptCredentialsFile(ts.MkAbs("none.json")))
	ts.Check(err)
	_, err = client.Push([]byte(ts.ReadFile(path)), ts.Getenv("REGISTRY")+"/charts/"+chart.Name()+":"+args[1])
	ts.Check(err)
}

// image REF PACKAGE=VERSION... pushes an image, and sets $DIGEST.
func image(ts *testscript.TestScript, _ bool, args []string) {
	digest, err := testimage.Push(args[0], args[1:]...)
	ts.Check(err)
	ts.Setenv("DIGEST", digest)
}

// expand FILE... puts the servers' addresses into files.
func expand(ts *testscript.TestScript, _ bool, args []string) {
	addresses := strings.NewReplacer("$REPOSITORY", ts.Getenv("REPOSITORY"), "$REGISTRY", ts.Getenv("REGISTRY"))
	for _, file := range args {
		ts.Check(os.WriteFile(ts.MkAbs(file), []byte(addresses.Replace(ts.ReadFile(file))), 0o600))
	}
}

// requests N requires that many requests to the repository since it was last called.
func requests(ts *testscript.TestScript, _ bool, args []string) {
	if got := strconv.Itoa(int(ts.Value("requests").(*atomic.Int32).Swap(0))); got != args[0] {
		ts.Fatalf("%s requests, want %s", got, args[0])
	}
}

// sboms TEXT requires the text in one of the files in the folder sbom.
func sboms(ts *testscript.TestScript, not bool, args []string) {
	files, err := filepath.Glob(ts.MkAbs("sbom/*"))
	ts.Check(err)
	if slices.ContainsFunc(files, func(file string) bool { return strings.Contains(ts.ReadFile(file), args[0]) }) == not {
		ts.Fatalf("%q in %v: want %t", args[0], files, !not)
	}
}
