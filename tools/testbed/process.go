package testbed

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"
)

// patience is generous, because a shared CI machine can stall for long.
const patience = 5 * time.Minute

// A group is a set of servers with one scratch folder, stopped together.
type group struct {
	dir       string
	processes []*process
}

type process struct {
	log      string
	lifeline *os.File
	exited   chan struct{}
}

// open makes the scratch folder and calls start. It leaves nothing behind if that fails.
func (g *group) open(name string, start func() error) (err error) {
	if g.dir, err = os.MkdirTemp("", "aicr-"+name+"-"); err != nil {
		return err
	}
	if err := start(); err != nil {
		g.Stop()
		return fmt.Errorf("starting the %s: %w", name, err)
	}
	return nil
}

// Stop ends the servers and deletes their files. It may be called twice.
func (g *group) Stop() {
	for _, p := range slices.Backward(g.processes) {
		_ = p.lifeline.Close()
		<-p.exited
	}
	g.processes = nil
	_ = os.RemoveAll(g.dir)
}

func (g *group) path(name string) string { return filepath.Join(g.dir, name) }

func (g *group) write(files map[string]string) error {
	for name, text := range files {
		if err := os.WriteFile(g.path(name), []byte(text), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// start runs a server in a process group of its own, beside a shell that kills
// that group when our end of a pipe closes. So the server ends with this
// program, even one that panics or is killed.
func (g *group) start(program string, args ...string) error {
	path, err := Program(program)
	if err != nil {
		return err
	}
	p := &process{log: g.path(program + ".log"), exited: make(chan struct{})}
	log, err := os.OpenFile(p.log, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	watched, lifeline, err := os.Pipe()
	if err != nil {
		return err
	}
	defer watched.Close()
	p.lifeline = lifeline

	cmd := exec.Command("sh", append([]string{"-c", `(read -r _ <&3; kill -9 0) & exec "$@"`, "sh", path}, args...)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = g.dir, log, log, []*os.File{watched}
	// A bare environment keeps the user's proxies, credentials and clusters out.
	// The servers are all Go programs, and CPU is scarcer than memory.
	cmd.Env = []string{"HOME=" + g.dir, "TMPDIR=" + g.dir, "KUBECONFIG=" + g.path("kubeconfig"), "GOGC=400", "GOMEMLIMIT=3GiB"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return errors.Join(err, lifeline.Close())
	}
	go func() {
		_ = cmd.Wait()
		close(p.exited)
	}()
	g.processes = append(g.processes, p)
	return nil
}

// await polls until ready succeeds. It gives up at once if a server has died.
func (g *group) await(ready func() error) error {
	deadline := time.Now().Add(patience)
	for pause := 50 * time.Millisecond; ; pause = min(pause*3/2, 2*time.Second) {
		err := ready()
		if err == nil {
			return nil
		}
		if died := g.died(); died != nil {
			return died
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("after %s: %w", patience, err)
		}
		time.Sleep(pause)
	}
}

func (g *group) died() error {
	for _, p := range g.processes {
		select {
		case <-p.exited:
			log, _ := os.ReadFile(p.log)
			return fmt.Errorf("a server exited; %s ends:\n%s", filepath.Base(p.log), log[max(0, len(log)-2000):])
		default:
		}
	}
	return nil
}

func answers(client *http.Client, url string, status int) func() error {
	return func() error {
		response, err := client.Get(url)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode != status {
			return fmt.Errorf("%s: %s", url, response.Status)
		}
		return nil
	}
}

// freePorts picks from below the kernel's ephemeral range, so that no outgoing
// connection takes a port before its server binds it.
func freePorts(count int) ([]string, error) {
	var ports []string
	for range 1000 {
		port := strconv.Itoa(20000 + rand.IntN(12000))
		listener, err := net.Listen("tcp", loopback(port))
		if err != nil {
			continue
		}
		defer listener.Close()
		if ports = append(ports, port); len(ports) == count {
			return ports, nil
		}
	}
	return nil, errors.New("no free port on 127.0.0.1")
}

func loopback(port string) string { return net.JoinHostPort("127.0.0.1", port) }
