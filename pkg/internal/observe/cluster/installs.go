package cluster

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/aicr-toolkit/aicr/pkg/internal/observe/release"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// installs compares each component with its releases. Discovered is what became of the list of APIs.
func (o *observation) installs(ctx context.Context, needs snapshot.Needs, discovered snapshot.State) error {
	if len(needs.Installs) == 0 {
		return nil
	}
	all, managers, err := o.managedReleases(ctx, discovered)
	if err != nil {
		return err
	}

	helm := map[string]snapshot.State{} // by namespace
	for _, c := range needs.Installs {
		if _, recorded := o.snapshot.Install(c); recorded { // leaves share components
			continue
		}
		record, namespace := snapshot.NewInstall(c), release.NamespaceOf(c)
		if needs.HelmRecords && helm[namespace] == "" {
			from := source{path: listPath("secrets", "v1", namespace), accept: acceptProtobuf, builtin: true, selector: release.HelmSelector}
			var found []release.Release
			found, helm[namespace], err = list(ctx, o.client, from, decoded[[]release.Release, corev1.Secret](release.AddHelm))
			if err != nil {
				return err
			}
			all = append(all, found...)
		}
		if needs.HelmRecords {
			record.HelmRecords = helm[namespace]
		}
		record.Managers, record.Releases = managers, release.Compare(c, needs.Installs, all)
		o.snapshot.Installs = append(o.snapshot.Installs, record)
	}
	return nil
}

func (o *observation) managedReleases(ctx context.Context, discovered snapshot.State) ([]release.Release, snapshot.State, error) {
	var all []release.Release
	overall := snapshot.Listed
	for resource, add := range map[string]func(*[]release.Release, []byte){release.FluxType: release.AddFlux, release.ArgoType: release.AddArgo} {
		version, state := servedVersion(resource, o.snapshot.APIs, discovered)
		if state == snapshot.Listed {
			from := source{path: listPath(resource, version, ""), accept: acceptJSON}
			found, listed, err := list(ctx, o.client, from, func(all *[]release.Release, i item) error {
				add(all, i.data)
				return nil
			})
			if err != nil {
				return nil, listed, err
			}
			all, state = slices.Concat(all, found), listed
		}
		if state == snapshot.Forbidden {
			overall = state
		}
	}
	return all, overall, nil
}
