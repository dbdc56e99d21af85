package cli

import (
	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

type workloadFlags struct{}

func (f *workloadFlags) register(*cobra.Command) {}

func (f *workloadFlags) given() bool { return false }

// prepare reads the files before any cluster work.
func (f *workloadFlags) prepare(*validation) error { return nil }

// record adds what the files say, and what the cluster has for them, to the snapshot.
func (f *workloadFlags) record(*validation) {}

// preflightNeeds is what the preflight reads of a cluster.
func preflightNeeds() snapshot.Needs { return snapshot.Needs{} }
