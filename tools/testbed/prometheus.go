package testbed

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

// A Prometheus is a real one, which scrapes one target each second.
type Prometheus struct {
	group
	// Host is the address of its HTTP API.
	Host string
}

// StartPrometheus starts a Prometheus that scrapes /metrics at target, a host and port. It evaluates the files of rules.
func StartPrometheus(target string, rules ...string) (*Prometheus, error) {
	p := &Prometheus{}
	return p, p.open("prometheus", func() error {
		ports, err := freePorts(1)
		if err != nil {
			return err
		}
		p.Host = loopback(ports[0])
		config := fmt.Sprintf(`{global: {scrape_interval: 1s, evaluation_interval: 1s}, rule_files: [%s],
			scrape_configs: [{job_name: target, honor_labels: true, static_configs: [{targets: [%q]}]}]}`, strings.Join(rules, ", "), target)
		if err := p.write(map[string]string{"prometheus.yaml": config}); err != nil {
			return err
		}
		return p.start("prometheus", "--config.file=prometheus.yaml", "--storage.tsdb.path=data", "--web.listen-address="+p.Host)
	})
}

// Query returns the labels of each series that an expression has now.
func (p *Prometheus) Query(expression string) ([]map[string]string, error) {
	response, err := http.Get("http://" + p.Host + "/api/v1/query?query=" + url.QueryEscape(expression))
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var answer struct {
		Data struct {
			Result []struct{ Metric map[string]string }
		}
	}
	err = json.NewDecoder(response.Body).Decode(&answer)
	var series []map[string]string
	for _, r := range answer.Data.Result {
		series = append(series, r.Metric)
	}
	return series, err
}

// Await waits until an expression has a series.
func (p *Prometheus) Await(expression string) error {
	return p.await(func() error {
		series, err := p.Query(expression)
		if err == nil && len(series) == 0 {
			err = errors.New("there is no " + expression)
		}
		return err
	})
}

// AwaitScrape waits until the target has been read. Prometheus takes five seconds to find it.
func (p *Prometheus) AwaitScrape() error { return p.Await("up == 1") }

// A Pushgateway is a real one.
type Pushgateway struct {
	group
	Host string
}

// StartPushgateway starts one that keeps its metrics in memory.
func StartPushgateway() (*Pushgateway, error) {
	p := &Pushgateway{}
	return p, p.open("pushgateway", func() error {
		ports, err := freePorts(1)
		if err != nil {
			return err
		}
		p.Host = loopback(ports[0])
		if err := p.start("prometheus-pushgateway", "--web.listen-address="+p.Host, "--persistence.file="); err != nil {
			return err
		}
		return p.await(answers(http.DefaultClient, "http://"+p.Host+"/-/ready", http.StatusOK))
	})
}
