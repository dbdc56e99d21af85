package validate_test

import (
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/validate"
)

// stalled takes requests and answers none.
type stalled struct{}

func (stalled) RoundTrip(r *http.Request) (*http.Response, error) {
	<-r.Context().Done()
	return nil, r.Context().Err()
}

func TestAStalledServerIsReportedAndGivenUp(t *testing.T) {
	for name, tt := range map[string]struct {
		options validate.Options
		lasts   time.Duration
	}{
		"by default":        {validate.Options{}, 2 * time.Minute},
		"--request-timeout": {validate.Options{Cluster: validate.Cluster{RequestTimeout: 10 * time.Minute}}, 10 * time.Minute},
		"--timeout":         {validate.Options{Probes: validate.ProbeOptions{Timeout: 20 * time.Second}}, 20 * time.Second},
		"--wait":            {validate.Options{Wait: time.Second}, 5 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var said []string
				o, start := tt.options, time.Now()
				o.Recipe, o.Progress = &recipe.Recipe{}, func(line string) { said = append(said, line) }
				o.Cluster.Config = &rest.Config{Host: "http://127.0.0.1", Transport: stalled{}}
				_, err := validate.Run(t.Context(), o)
				require.ErrorIs(t, err, validate.ErrUnfinished)
				require.ErrorContains(t, err, "did not answer in time")
				assert.Equal(t, tt.lasts, time.Since(start))
				require.NotEmpty(t, said)
				assert.Contains(t, said[0], "Still reading cluster http://127.0.0.1 after 3s")
			})
		})
	}
}
