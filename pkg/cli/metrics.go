package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/aicr-toolkit/aicr/pkg/internal/render/report"
	"github.com/aicr-toolkit/aicr/pkg/validate"
)

// sendMetrics writes and pushes them, as far as the flags ask for either.
func (a *app) sendMetrics(ctx context.Context, f *validateFlags, run *validate.Result, unfinished bool) error {
	if f.format != "prometheus" && f.pushgateway == "" {
		return nil
	}
	metrics := report.Prometheus(run.Report, report.Run{
		Cluster: f.clusterName, Seen: cmp.Or(run.Snapshot.Metadata.CapturedAt, f.began), Took: time.Since(f.began),
		Strict: f.strict, Unfinished: unfinished,
	})
	var written, pushed error
	if f.format == "prometheus" {
		written = a.outputReport(f, run.Report, metrics)
	}
	if f.pushgateway != "" {
		pushed = f.pushMetrics(ctx, run.Report.Recipe.Name, metrics)
	}
	return errors.Join(written, pushed)
}

func (f *validateFlags) checkPushgateway() error {
	u, err := url.Parse(f.pushgateway)
	switch {
	case f.pushgateway == "":
	case err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https":
		return errors.New("--pushgateway takes a URL, such as http://pushgateway.monitoring:9091")
	case f.recipe == "" && len(f.options.Workloads) > 0:
		return errors.New("--workload without -r judges no node, and its metrics would replace those of the cluster's audit; leave out --pushgateway")
	}
	return nil
}

// pushMetrics replaces those of the last run of this recipe on this cluster, so that a mended node's go away.
func (f *validateFlags) pushMetrics(ctx context.Context, recipe string, metrics []byte) error {
	group := []string{"metrics", "job", "aicr"}
	for label, value := range map[string]string{"cluster_name": f.clusterName, "recipe": recipe} {
		if value != "" {
			group = append(group, label, value)
		}
	}
	address, _ := url.JoinPath(f.pushgateway, group...) // checkPushgateway has parsed it
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPut, address, bytes.NewReader(metrics))
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return fmt.Errorf("the metrics were not pushed: %w", err)
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 || response.Request.Method != http.MethodPut { // a redirect to a login page is a GET
		return fmt.Errorf("the metrics were not pushed: %s answered %s; check that it is a Pushgateway", response.Request.URL.Redacted(), response.Status)
	}
	return nil
}
