package testbed

import (
	"net/http"
	"path/filepath"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// StartKAI adds the real KAI Scheduler, with its CRDs and its chart's queues:
// default-queue under default-parent-queue. It runs until the cluster stops.
func (c *Cluster) StartKAI() error {
	if err := c.prepareKAI(); err != nil {
		return err
	}
	ports, err := freePorts(4)
	if err != nil {
		return err
	}
	if err := c.start("scheduler", "--listen-address="+loopback(ports[0]), "--plugin-server-port="+ports[1]); err != nil {
		return err
	}
	for i, program := range []string{"binder", "podgrouper"} {
		if err := c.start(program, "--metrics-bind-address="+loopback(ports[2+i]), "--health-probe-bind-address=0"); err != nil {
			return err
		}
	}
	for _, port := range []string{ports[0], ports[2], ports[3]} {
		if err := c.await(answers(http.DefaultClient, "http://"+loopback(port)+"/metrics", http.StatusOK)); err != nil {
			return err
		}
	}
	return nil
}

func (c *Cluster) prepareKAI() error {
	scheduler, err := Program("scheduler")
	if err != nil {
		return err
	}
	crds := filepath.Join(scheduler, "..", "..", "crds")
	if _, err := c.Kubectl("apply", "--server-side", "--force-conflicts", "--filename", crds); err != nil {
		return err
	}
	in, err := readInstallation(recipe.Component{Name: "kai-scheduler"}, "")
	if err != nil {
		return err
	}
	// The queues are refused until their CRD is served.
	return c.await(func() error { return c.applyObjects(in.others(false)) })
}
