package testbed

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
)

// A Prometheus is a real one, which scrapes one target each second.
type Prometheus struct {
	group
	// Host is the address of its HTTP API.
	Host string
}

// StartPrometheus starts a Prometheus that scrapes /metrics at target, a host and port.
func StartPrometheus(target string) (*Prometheus, error) {
	p := &Prometheus{}
	return p, p.open("prometheus", func() error {
		ports, err := freePorts(1)
		if err != nil {
			return err
		}
		p.Host = loopback(ports[0])
		config := fmt.Sprintf("scrape_configs: [{job_name: target, scrape_interval: 1s, static_configs: [{targets: [%q]}]}]", target)
		if err := p.write(map[string]string{"prometheus.yaml": config}); err != nil {
			return err
		}
		return p.start("prometheus", "--config.file=prometheus.yaml", "--storage.tsdb.path=data", "--web.listen-address="+p.Host)
	})
}

// AwaitScrape waits until the target has been read. Prometheus takes five seconds to find it.
func (p *Prometheus) AwaitScrape() error {
	return p.await(func() error {
		response, err := http.Get("http://" + p.Host + "/api/v1/query?query=up==1")
		if err != nil {
			return err
		}
		defer response.Body.Close()
		var answer struct{ Data struct{ Result []struct{} } }
		if err := json.NewDecoder(response.Body).Decode(&answer); err != nil {
			return err
		}
		if len(answer.Data.Result) == 0 {
			return errors.New("the target is not up")
		}
		return nil
	})
}
