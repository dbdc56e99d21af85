package testbed

import (
	"crypto/rand"
	_ "embed"
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"sync"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
)

//go:embed stages.yaml
var kwokStages string

// A Cluster is a real control plane: etcd, API server, controller manager and
// scheduler. KWOK stands in for the kubelets, so pods are scheduled and become
// ready, but nothing executes: see Execute.
type Cluster struct {
	group
	// Kubeconfig is the path of the administrator's kubeconfig.
	Kubeconfig string
	// Config and Client act as the administrator, with no rate limit.
	Config *rest.Config
	Client dynamic.Interface

	http    *http.Client
	kubelet *kubelet
	// crds and filled are what Fill applied and operators what followed, for Restore.
	crds, filled []object
	operators    *operators
	// crashing holds the names of the workloads whose pods keep exiting.
	crashing sync.Map
}

// StartCluster starts a cluster with no nodes. The flags go to the API server.
func StartCluster(apiServerFlags ...string) (*Cluster, error) {
	return StartService("", apiServerFlags...)
}

// StartService is StartCluster with the admission rules of a managed service.
func StartService(service string, apiServerFlags ...string) (*Cluster, error) {
	c := &Cluster{kubelet: startKubelet()}
	err := c.open("cluster", func() error {
		if service == gke {
			return c.startGKE(apiServerFlags)
		}
		return c.startControlPlane(apiServerFlags)
	})
	if err != nil {
		c.kubelet.Close()
	}
	return c, err
}

// Stop ends the cluster and deletes its files.
func (c *Cluster) Stop() {
	c.group.Stop()
	c.kubelet.Close()
}

func (c *Cluster) startControlPlane(flags []string) error {
	if err := c.startAPIServer(flags); err != nil {
		return err
	}
	return c.startControllers()
}

func (c *Cluster) startAPIServer(flags []string) error {
	ports, err := freePorts(3)
	if err != nil {
		return err
	}
	etcd, peer := "http://"+loopback(ports[1]), "http://"+loopback(ports[2])
	if err := c.start("etcd", "--data-dir=etcd", "--unsafe-no-fsync", "--log-level=warn",
		"--listen-client-urls="+etcd, "--advertise-client-urls="+etcd,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer,
	); err != nil {
		return err
	}
	if err := c.makeAdministrator("https://" + loopback(ports[0])); err != nil {
		return err
	}
	if err := c.await(answers(http.DefaultClient, etcd+"/health", http.StatusOK)); err != nil {
		return err
	}
	if err := c.start("kube-apiserver", append([]string{
		"--etcd-servers=" + etcd,
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port=" + ports[0],
		"--tls-cert-file=tls.crt", "--tls-private-key-file=tls.key",
		"--token-auth-file=tokens.csv", "--authorization-mode=RBAC",
		"--service-account-issuer=" + c.Config.Host,
		"--service-account-key-file=ca.key", "--service-account-signing-key-file=ca.key",
		"--service-cluster-ip-range=10.96.0.0/16", "--allow-privileged",
		// A loopback address is not a valid endpoint of the kubernetes Service.
		"--endpoint-reconciler-type=none",
		// Its taint on each new node would only have to be taken off again.
		"--disable-admission-plugins=TaintNodesByCondition",
		"--kubelet-preferred-address-types=InternalIP",
	}, flags...)...); err != nil {
		return err
	}
	return c.await(answers(c.http, c.Config.Host+"/readyz", http.StatusOK))
}

func (c *Cluster) makeAdministrator(server string) (err error) {
	if err := c.writeCertificates(); err != nil {
		return err
	}
	c.Kubeconfig = c.path("kubeconfig")
	c.Config = &rest.Config{
		Host: server, BearerToken: rand.Text(), QPS: -1,
		TLSClientConfig: rest.TLSClientConfig{CAFile: c.path("ca.crt")},
	}
	if c.http, err = rest.HTTPClientFor(c.Config); err != nil {
		return err
	}
	if c.Client, err = dynamic.NewForConfigAndClient(c.Config, c.http); err != nil {
		return err
	}
	return c.write(map[string]string{
		"tokens.csv": c.Config.BearerToken + ",admin,admin,system:masters\n",
		"kubeconfig": c.kubeconfig(c.Config.BearerToken),
	})
}

func (c *Cluster) startControllers() error {
	if err := c.write(map[string]string{"stages.yaml": kwokStages}); err != nil {
		return err
	}
	common := []string{"--kubeconfig=kubeconfig", "--leader-elect=false", "--secure-port=0", "--kube-api-qps=1000", "--kube-api-burst=2000"}
	if err := c.start("kube-controller-manager", append(common,
		"--root-ca-file=ca.crt", "--service-account-private-key-file=ca.key", "--flex-volume-plugin-dir=flex",
		"--controllers=*,-ttl-controller",
		// Simulated nodes send no heartbeats, which keeps an idle cluster idle.
		"--node-monitor-grace-period=24h",
	)...); err != nil {
		return err
	}
	if err := c.start("kube-scheduler", common...); err != nil {
		return err
	}
	if err := c.start("kwok", "--kubeconfig=kubeconfig", "--config=stages.yaml", "--manage-all-nodes",
		"--node-lease-duration-seconds=0", "--node-ip=127.0.0.1", "--cidr=127.64.0.1/10"); err != nil {
		return err
	}
	// Until this account exists, the API server refuses pods.
	return c.await(answers(c.http, c.Config.Host+"/api/v1/namespaces/default/serviceaccounts/default", http.StatusOK))
}

func (c *Cluster) kubeconfig(token string) string {
	return fmt.Sprintf(`apiVersion: v1
kind: Config
clusters:
  - name: testbed
    cluster: {server: %q, certificate-authority: %q}
users:
  - name: testbed
    user: {token: %q}
contexts:
  - name: testbed
    context: {cluster: testbed, user: testbed}
current-context: testbed
`, c.Config.Host, c.Config.CAFile, token)
}

// KubeconfigFor returns the path of a kubeconfig for a ServiceAccount, which
// has only the rights that roles bound to it give. Create both with Apply.
func (c *Cluster) KubeconfigFor(namespace, serviceAccount string) (string, error) {
	token, err := c.Kubectl("create", "token", "--namespace", namespace, serviceAccount)
	if err != nil {
		return "", err
	}
	name := "kubeconfig-" + namespace + "-" + serviceAccount
	return c.path(name), c.write(map[string]string{name: c.kubeconfig(token)})
}

// Kubectl runs kubectl as the administrator and returns its trimmed output.
func (c *Cluster) Kubectl(args ...string) (string, error) { return c.kubectl("", args...) }

// Apply applies YAML or JSON documents.
func (c *Cluster) Apply(manifests string) error {
	_, err := c.kubectl(manifests, "apply", "--server-side", "--force-conflicts", "--validate=false", "--filename=-")
	return err
}

func (c *Cluster) kubectl(stdin string, args ...string) (string, error) {
	path, err := Program("kubectl")
	if err != nil {
		return "", err
	}
	cmd := exec.Command(path, args...)
	cmd.Env = []string{"HOME=" + c.dir, "KUBECONFIG=" + c.Kubeconfig}
	cmd.Stdin = strings.NewReader(stdin)
	return Output(cmd)
}
