package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/command"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/deliver"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
)

func clusterFlag(cmd *cobra.Command, name *string) {
	cmd.Flags().StringVar(name, "cluster-name", "", "take only the evidence of the cluster with this `NAME`")
}

// bundleFlags choose a bundle without asking who signed it.
type bundleFlags struct {
	registry oci.Options
	cluster  string
}

func (f *bundleFlags) register(cmd *cobra.Command) {
	clusterFlag(cmd, &f.cluster)
	command.RegistryFlags(cmd.Flags(), &f.registry)
}

// open takes a pointer's first attestation, or the newest of the cluster that was named, or that stands worst.
func (f *bundleFlags) open(ctx context.Context, input string) (b *evidence.Bundle, err error) {
	if f.cluster == "" && len(deliver.ClustersIn(input)) < 2 {
		b, err = evidence.Open(ctx, input, evidence.Registry(f.registry))
	} else {
		b, err = evidence.Verifier{Registry: evidence.Registry(f.registry), Cluster: f.cluster}.Open(ctx, input)
	}
	return b, evidenceExit(err)
}

// openOne refuses to choose among clusters.
func (f *bundleFlags) openOne(ctx context.Context, input string) (*evidence.Bundle, error) {
	if err := needOneCluster(input, f.cluster); err != nil {
		return nil, err
	}
	return f.open(ctx, input)
}

func needOneCluster(input, chosen string) error {
	if names := deliver.ClustersIn(input); len(names) > 1 && chosen == "" {
		return fmt.Errorf("%s has the clusters %q; pick one with --cluster-name", input, names)
	}
	return nil
}
