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
	ready := []string{loopback(ports[0]) + "/metrics"}
	for i, program := range []string{"binder", "podgrouper"} {
		health := loopback(ports[2+i])
		if err := c.start(program, "--metrics-bind-address=0", "--health-probe-bind-address="+health); err != nil {
			return err
		}
		ready = append(ready, health+"/readyz")
	}
	for _, address := range ready {
		if err := c.await(answers(http.DefaultClient, "http://"+address, http.StatusOK)); err != nil {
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
	return c.await(func() error { return c.applyObjects(in.Objects) })
}
