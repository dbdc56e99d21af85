package cli

import (
	"context"

	"github.com/spf13/cobra"
)

type probeFlags struct{}

func (f *probeFlags) register(*cobra.Command) {}

// prepare refuses bad flags and files before any cluster work.
func (f *probeFlags) prepare(*validation) error { return nil }

// run adds the probes' observations to the snapshot. The report is written whatever it returns.
func (f *probeFlags) run(context.Context, *app, *validation) error { return nil }

func (a *app) addProbeCommands(*cobra.Command) {}
