//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
)

// saboteur stands before the real registry and spoils one request of a push.
type saboteur struct {
	sync.Mutex
	proxy    http.Handler
	seen, at int
	delivers bool // the registry gets the request, and only the answer is lost
	lasting  bool // so do all later requests fail
	strike   func()
}

func (s *saboteur) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.Lock()
	s.seen++
	hit := s.at > 0 && (s.seen == s.at || s.lasting && s.seen > s.at)
	delivers, strike := s.delivers && s.seen == s.at, s.strike
	s.Unlock()
	if !hit {
		s.proxy.ServeHTTP(w, r)
		return
	}
	if delivers {
		s.proxy.ServeHTTP(httptest.NewRecorder(), r)
	}
	strike()
	panic(http.ErrAbortHandler)
}

// disarm returns how many requests came.
func (s *saboteur) disarm() int {
	s.Lock()
	defer s.Unlock()
	s.at = 0
	return s.seen
}

func TestAPushCutOffAtEachRequest(t *testing.T) {
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: sharedRegistry(t).Host})
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	base := attester(t)
	base.attest("signed", "--key", "cosign.key").exits(0)
	for name, fault := range map[string]struct{ kills, delivers, lasting bool }{
		"killed":           {kills: true, lasting: true},
		"killed after it":  {kills: true, lasting: true, delivers: true},
		"the answer lost":  {delivers: true},
		"the network gone": {lasting: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			term := base
			term.t = t
			for at := 1; ; at++ {
				s := &saboteur{proxy: proxy, at: at, delivers: fault.delivers, lasting: fault.lasting}
				front := httptest.NewServer(s)
				t.Cleanup(front.Close)
				_, path, _ := strings.Cut(newRepository(t), "/")
				out, repository := fmt.Sprint(name, at), front.Listener.Addr().String()+"/"+path
				publish := []string{"evidence", "publish", out, "--push", repository, "--pointer-dir", out + "/repo"}
				cmd := term.command("aicr", attestArgs(slices.Concat(publish[2:], []string{"--key", "cosign.key"})...)...)
				if name != "killed" { // the same push, without the time that opening a key takes
					require.NoError(t, os.CopyFS(term.path(out+"/summary-bundle"), os.DirFS(term.path("signed/summary-bundle"))))
					cmd = term.command("aicr", publish...)
				}
				s.Lock()
				s.strike = func() {
					if fault.kills {
						_ = cmd.Process.Kill()
					}
				}
				require.NoError(t, cmd.Start())
				s.Unlock()
				_ = cmd.Wait()
				if s.disarm() < at {
					require.Greater(t, at, 10, "a push has more requests than that")
					return
				}
				wantExit := 0 // one lost answer is asked for again
				if fault.lasting {
					wantExit = map[bool]int{true: -1, false: 4}[fault.kills]
				}
				require.Equal(t, wantExit, cmd.ProcessState.ExitCode(), "request %d", at)

				pointers := []string{out + "/pointer.yaml", out + "/repo/" + mainRecipe + ".yaml"}
				if wantExit != 0 {
					for _, pointer := range pointers {
						_, err := os.Stat(term.path(pointer))
						require.ErrorIs(t, err, os.ErrNotExist, "request %d", at)
					}
					term.aicr(publish...).exits(0)
				}
				require.Equal(t, term.read(pointers[0]), term.read(pointers[1]))
				term.verifyEvidence(pointers[0], "--key", "cosign.pub").exits(0)
				b, err := evidence.Open(t.Context(), term.pushed(pointers[0]), evidence.Registry{})
				require.NoError(t, err)
				require.Len(t, b.Signers(), 1, "the signature is listed, as cosign needs it to be")
			}
		})
	}
}
