//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/aicr-toolkit/aicr/tools/testbed"
)

// exporterPage is in the DCGM exporter's form. With no GPU it has only comments.
func exporterPage(hasGPUs bool) string {
	var page strings.Builder
	for _, name := range []string{"GPU_UTIL", "FB_USED", "GPU_TEMP", "POWER_USAGE"} {
		fmt.Fprintf(&page, "# TYPE DCGM_FI_DEV_%s gauge\n", name)
		for gpu := 0; hasGPUs && gpu < 4; gpu++ {
			fmt.Fprintf(&page, "DCGM_FI_DEV_%s{gpu=\"%d\",Hostname=%q} 40\n", name, gpu, testbed.GPUNode(0))
		}
	}
	return page.String()
}

// startPrometheus starts a real Prometheus, and an exporter for it to scrape.
func startPrometheus(t *testing.T, hasGPUs bool) *testbed.Prometheus {
	exporter := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, exporterPage(hasGPUs))
	}))
	t.Cleanup(exporter.Close)
	return own(t, func() (*testbed.Prometheus, error) { return testbed.StartPrometheus(exporter.Listener.Addr().String()) })
}

func (p *probeCluster) askPrometheus(w http.ResponseWriter, r *http.Request) {
	httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: p.either(p.scraping.Host, p.idle.Host)}).ServeHTTP(w, r)
}
