//go:build e2e

package e2e

import (
	"bufio"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
)

func TestWaitWatchesAndListsOnlyIfItMayNot(t *testing.T) {
	for _, mayWatch := range []bool{true, false} {
		t.Run(fmt.Sprint("may watch: ", mayWatch), func(t *testing.T) {
			c := clusterToBreak(t)
			server, err := url.Parse(c.Config.Host)
			require.NoError(t, err)
			proxy := httputil.NewSingleHostReverseProxy(server)
			proxy.Transport, err = rest.TransportFor(c.Config)
			require.NoError(t, err)
			var lists atomic.Int32
			front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				switch watching := r.URL.Query().Has("watch"); {
				case watching && !mayWatch:
					w.WriteHeader(http.StatusForbidden)
					return
				case !watching && r.URL.Path == "/apis/apps/v1/deployments":
					lists.Add(1)
				}
				proxy.ServeHTTP(w, r)
			}))
			t.Cleanup(front.Close)
			term := newTerminal(t, "KUBECONFIG=kubeconfig")
			term.write("kubeconfig", fmt.Sprintf("{current-context: a, contexts: [{name: a, context: {cluster: a}}], clusters: [{name: a, cluster: {server: %q}}]}", front.URL))

			kubectl(t, c, "-n", "kai-scheduler", "delete", "deployment", "binder")
			waiting := term.command("aicr", readOnly("--wait", "2m")...)
			stderr, err := waiting.StderrPipe()
			require.NoError(t, err)
			require.NoError(t, waiting.Start())
			progress := bufio.NewReader(stderr)
			await := func(word string) {
				for said := ""; !strings.Contains(said, word); {
					said, err = progress.ReadString('\n')
					require.NoError(t, err)
				}
			}
			await("binder")
			kubectl(t, c, "-n", "cert-manager", "delete", "deployment", "cert-manager-cainjector")
			await("cainjector")
			assert.Equal(t, mayWatch, lists.Load() == 1, "%d lists", lists.Load())

			before := lists.Load()
			require.NoError(t, c.Restore())
			require.NoError(t, waiting.Wait())
			assert.Greater(t, lists.Load(), before, "a pass is read afresh")
		})
	}
}
