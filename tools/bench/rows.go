package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
)

const (
	predicateType = "urn:aicr:recipe-evidence:v1"
	kubectlGet    = "kubectl get nodes,ns,deploy,ds,sts,pods -A -o json > cluster.json"
	validate      = "aicr validate -r " + recipeName + " "
	withKey       = "--key cosign.key "
	verify        = "aicr evidence verify --key cosign.pub --optional probes --allow-simulated "
)

func (b *bench) size() ([]figure, error) {
	info, err := os.Stat(b.path("aicr"))
	if err != nil {
		return nil, err
	}
	return []figure{amount("size of the stripped binary", info.Size(), 45, mB)}, nil
}

func (b *bench) recipe() ([]figure, error) {
	u, err := b.compare(
		b.task("aicr recipe --service oke --accelerator a100 --os ubuntu --intent training --platform kubeflow"),
		b.task("cosign version"))
	if err != nil {
		return nil, err
	}
	return []figure{ratio("recipe / cosign version", u[0], u[1], 0.5)}, nil
}

func (b *bench) job() ([]figure, error) {
	if err := b.grow(4); err != nil {
		return nil, err
	}
	if err := os.WriteFile(b.path("predicate.json"), []byte(`{"verdict":"passed"}`), 0o644); err != nil {
		return nil, err
	}
	u, err := b.compare(
		func() (usage, error) { return b.publish(b.repository()) },
		func() (usage, error) {
			reference := b.repository() + ":evidence"
			return b.commands(kubectlGet, "oras push --plain-http "+reference+" cluster.json",
				"cosign attest --yes --key cosign.key --signing-config signing.json --trusted-root root.json "+
					"--predicate predicate.json --type "+predicateType+" "+reference)
		})
	if err != nil {
		return nil, err
	}
	return []figure{ratio("job / kubectl, oras and cosign", u[0], u[1], 0.4)}, nil
}

func (b *bench) publish(reference string) (usage, error) {
	return b.command(validate + withKey + "--read-only --emit-attestation out --push " + reference)
}

func (b *bench) verify() ([]figure, error) {
	if err := b.grow(4); err != nil {
		return nil, err
	}
	repository := b.repository()
	if _, err := b.publish(repository); err != nil {
		return nil, err
	}
	digest, err := b.pushedDigest()
	if err != nil {
		return nil, err
	}
	u, err := b.compare(b.task(verify+"out/pointer.yaml"),
		b.task("cosign verify-attestation --key cosign.pub --insecure-ignore-tlog --trusted-root root.json "+
			"--type "+predicateType+" "+repository+"@"+digest))
	if err != nil {
		return nil, err
	}
	return []figure{ratio("verify / cosign verify-attestation", u[0], u[1], 0.6)}, nil
}

func (b *bench) snapshot() ([]figure, error) {
	if err := b.grow(250); err != nil {
		return nil, err
	}
	u, err := b.compare(b.task("aicr snapshot -o snapshot-250.yaml"), b.task(kubectlGet), b.fetchProtobuf)
	if err != nil {
		return nil, err
	}
	return []figure{
		ratio("snapshot of 250 nodes / kubectl", u[0], u[1], 0.1),
		ratio("  / fetching protobuf", u[0], u[2], 2),
		amount("  peak memory", u[0].peak, 120, miB),
	}, nil
}

// fetchProtobuf is the least that any client must do: kubectl's six lists at
// once over a new connection, unpaged and uncompressed, with no process to start.
func (b *bench) fetchProtobuf() (usage, error) {
	start := time.Now()
	config := rest.CopyConfig(b.cluster.Config)
	config.DisableCompression = true
	config.Proxy = http.ProxyURL(nil) // a function keeps client-go from sharing a connection
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		return usage{}, err
	}
	group, ctx := errgroup.WithContext(context.Background())
	for _, path := range []string{
		"/api/v1/nodes", "/api/v1/namespaces", "/api/v1/pods",
		"/apis/apps/v1/deployments", "/apis/apps/v1/daemonsets", "/apis/apps/v1/statefulsets",
	} {
		group.Go(func() error { return discard(ctx, client, config.Host+path) })
	}
	err = group.Wait()
	return usage{wall: time.Since(start)}, err
}

func discard(ctx context.Context, client *http.Client, url string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Accept", "application/vnd.kubernetes.protobuf")
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", url, response.Status)
	}
	_, err = io.Copy(io.Discard, response.Body)
	return err
}

func (b *bench) pushedDigest() (string, error) {
	data, err := os.ReadFile(b.path("out/pointer.yaml"))
	if err != nil {
		return "", err
	}
	pointer, err := evidence.ParsePointer("pointer.yaml", data)
	if err != nil {
		return "", err
	}
	return pointer.Attestations[0].Bundle.Digest, nil
}
