// Package testbed starts the real programs that aicr is tested against, on
// free loopback ports: a Kubernetes control plane with simulated nodes, OCI
// registries, Prometheus, Sigstore, Vault and KAI Scheduler. It installs
// whichever are missing.
package testbed

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

const (
	kubernetesVersion = "1.34.3"
	cosign2Version    = "2.6.0"
	kwokVersion       = "v0.8.0"
	kaiModule         = "github.com/kai-scheduler/KAI-scheduler"
	kaiVersion        = "v0.16.9"
	zotModule         = "zotregistry.dev/zot"
	zotVersion        = "v1.4.4-0.20241020091450-edb549142830"
)

// A source is a set of programs that are installed together.
type source struct {
	// name is the folder in the cache. It changes when the contents should.
	name     string
	programs []string
	// usePath accepts a program that the machine already has.
	usePath bool
	// module is the folder under tools/ that the programs are built from.
	module string
	// install puts the programs in dir/bin.
	install func(dir, moduleDir string) error
}

func sources() []source {
	servers := conda("kubernetes-server", kubernetesVersion, "kube-apiserver", "kube-controller-manager", "kube-scheduler")
	servers.usePath = true
	return []source{
		servers,
		conda("kubernetes-client", kubernetesVersion, "kubectl"),
		conda("cosign", "3.0.4", "cosign"),
		{name: "cosign-" + cosign2Version, programs: []string{"cosign2"}, install: installCosign2},
		conda("vault", "2.0.1", "vault"),
		conda("oras", "1.2.3", "oras"),
		conda("kubernetes-helm", "4.2.0", "helm"),
		conda("syft", "1.44.0", "syft"),
		conda("grype", "0.110.0", "grype"),
		flaws(),
		debian("docker-registry"),
		debian("prometheus", "promtool"),
		debian("prometheus-pushgateway"),
		{name: "zot-" + zotVersion, programs: []string{"zot"}, install: installZot},
		// Never from PATH: the etcd that distributions package is too old to
		// stream lists, which stalls every controller for a minute.
		{name: "etcd", programs: []string{"etcd"}, module: "etcd", install: installEtcd},
		{name: "kwok-" + kwokVersion, programs: []string{"kwok"}, install: installKWOK},
		{name: "sigstore", programs: []string{"sigstore", "rekor", "rekor1"}, module: "sigstore", install: installSigstore},
		{name: "kai-" + kaiVersion, programs: []string{"scheduler", "binder", "podgrouper"}, install: installKAI},
	}
}

// Install installs every program and chart that is missing. Calling it first keeps the
// cold builds out of the tests' time limits.
func Install() error {
	for _, s := range sources() {
		for _, name := range s.programs {
			if _, err := s.find(name); err != nil {
				return err
			}
		}
	}
	return downloadOrigins()
}

// Program returns the path of a program such as cosign, oras, helm, syft or
// kubectl, and installs it if need be.
func Program(name string) (string, error) {
	for _, s := range append(sources(), controllerSources()...) {
		if slices.Contains(s.programs, name) {
			return s.find(name)
		}
	}
	return "", fmt.Errorf("the test bed has no program %q", name)
}

func (s source) find(program string) (string, error) {
	if s.usePath {
		if path, err := exec.LookPath(program); err == nil {
			return path, nil
		}
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir, moduleDir := filepath.Join(cache, "aicr-testbed", s.name), ""
	if s.module != "" {
		root, err := ModuleRoot()
		if err != nil {
			return "", err
		}
		moduleDir = filepath.Join(root, "tools", s.module)
		sum, err := hashFolder(moduleDir)
		if err != nil {
			return "", err
		}
		dir += "-" + sum
	}
	if err := s.installOnce(dir, moduleDir); err != nil {
		return "", fmt.Errorf("installing %s (see docs/development.md): %w", program, err)
	}
	return filepath.Join(dir, "bin", program), nil
}

// installOnce holds a lock, because several checkouts share the cache.
func (s source) installOnce(dir, moduleDir string) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return err
	}
	lock, err := os.Create(dir + ".lock")
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	done := filepath.Join(dir, "installed")
	if _, err := os.Stat(done); err == nil {
		return nil
	}
	fmt.Fprintf(os.Stderr, "test bed: installing %s\n", dir)
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	if err := s.install(dir, moduleDir); err != nil {
		return err
	}
	return os.WriteFile(done, nil, 0o644)
}

// conda prefers the pinned version to the machine's, since the tests and the
// benchmark depend on these clients' flags and speed.
func conda(pkg, version string, programs ...string) source {
	_, noMamba := exec.LookPath("micromamba")
	return source{name: pkg + "-" + version, programs: programs, usePath: noMamba != nil, install: func(dir, _ string) error {
		_, err := Output(exec.Command("micromamba", "create", "--yes", "--quiet", "--prefix", dir,
			"--override-channels", "--channel", "conda-forge", pkg+"="+version))
		return err
	}}
}

// installCosign2 gives it a name of its own, beside cosign 3.
func installCosign2(dir, _ string) error {
	if err := conda("cosign", cosign2Version).install(dir, ""); err != nil {
		return err
	}
	return os.Symlink("cosign", filepath.Join(dir, "bin", "cosign2"))
}

// debian unpacks the package that has the program's name, and may have more. Installing it would start a service.
func debian(program string, more ...string) source {
	const script = `mkdir -p "$1" && cd "$1"
		apt-get download "$2" || { apt-get update && apt-get download "$2"; }
		dpkg --extract "$2"_*.deb . && ln -s usr/bin bin`
	return source{name: program, programs: append(more, program), usePath: true, install: func(dir, _ string) error {
		_, err := Output(exec.Command("sh", "-ec", script, "sh", dir, program))
		return err
	}}
}

// installZot builds without extensions, which leaves the distribution API alone.
func installZot(dir, _ string) error {
	moduleDir, err := download(zotModule + "@" + zotVersion)
	if err != nil {
		return err
	}
	return goTool(dir, moduleDir, "build", "-gcflags=all=-N -l -dwarf=false", "-ldflags=-s -w", "-o", filepath.Join(dir, "bin", "zot"), "./cmd/zot")
}

// download returns the folder of a Go module, given as path@version.
func download(module string) (string, error) {
	cmd := exec.Command("go", "mod", "download", "-json", module)
	cmd.Dir = os.TempDir() // outside our module, whose go.sum it would add to
	out, err := Output(cmd)
	if err != nil {
		return "", fmt.Errorf("downloading %s: %w", module, err)
	}
	var found struct{ Dir string }
	err = json.Unmarshal([]byte(out), &found)
	return found.Dir, err
}

func installEtcd(dir, moduleDir string) error {
	return goTool(dir, moduleDir, "build", "-o", filepath.Join(dir, "bin", "etcd"), "go.etcd.io/etcd/server/v3")
}

func installKWOK(dir, _ string) error {
	return goTool(dir, "", "install", "-ldflags=-s -w", "sigs.k8s.io/kwok/cmd/kwok@"+kwokVersion)
}

// installSigstore builds with the product's flags, to share its libraries' cache.
func installSigstore(dir, moduleDir string) error {
	for name, pkg := range map[string]string{"sigstore": ".", "rekor1": "./rekor1", "rekor": "github.com/sigstore/rekor-tiles/v2/cmd/rekor-server/posix"} {
		if err := goTool(dir, moduleDir, "build", "-trimpath", "-ldflags=-s -w", "-o", filepath.Join(dir, "bin", name), pkg); err != nil {
			return err
		}
	}
	return nil
}

// installKAI skips optimisation: it is the longest build, and its speed is not measured.
func installKAI(dir, _ string) error {
	args := []string{"install", "-gcflags=all=-N -l -dwarf=false", "-ldflags=-s -w"}
	for _, name := range []string{"scheduler", "binder", "podgrouper"} {
		args = append(args, kaiModule+"/cmd/"+name+"@"+kaiVersion)
	}
	if err := goTool(dir, "", args...); err != nil {
		return err
	}
	moduleDir, err := Output(exec.Command("go", "list", "-m", "-f", "{{.Dir}}", kaiModule+"@"+kaiVersion))
	if err != nil {
		return err
	}
	return os.CopyFS(filepath.Join(dir, "crds"), os.DirFS(filepath.Join(moduleDir, "deployments", "kai-scheduler", "crds")))
}

func goTool(dir, moduleDir string, args ...string) error {
	cmd := exec.Command("go", args...)
	cmd.Dir = moduleDir
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOFLAGS=-buildvcs=false", "GOBIN="+filepath.Join(dir, "bin"))
	_, err := Output(cmd)
	return err
}

// ModuleRoot returns the top folder of the checkout.
func ModuleRoot() (string, error) {
	return Output(exec.Command("go", "list", "-m", "-f", "{{.Dir}}"))
}

// Build builds the checkout's commands, stripped as they are released, into dir.
func Build(dir string, commands ...string) error {
	root, err := ModuleRoot()
	if err != nil {
		return err
	}
	dir, err = filepath.Abs(dir)
	if err != nil {
		return err
	}
	for _, name := range commands { // each in its folder, since aicr-kms is a module of its own
		cmd := exec.Command("go", "build", "-trimpath", "-tags=grpcnotrace", "-ldflags=-s -w", "-o", dir+"/")
		cmd.Dir, cmd.Env = filepath.Join(root, "cmd", name), append(os.Environ(), "CGO_ENABLED=0")
		if _, err := Output(cmd); err != nil {
			return err
		}
	}
	return nil
}

// Output runs cmd and returns what it printed, trimmed. An error includes its stderr.
func Output(cmd *exec.Cmd) (string, error) {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, stderr.String())
	}
	return strings.TrimSpace(string(out)), nil
}

func hashFolder(dir string) (string, error) {
	folder, sum := os.DirFS(dir), sha256.New()
	err := fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(folder, path)
		sum.Write(data)
		return err
	})
	return fmt.Sprintf("%.6x", sum.Sum(nil)), err
}
