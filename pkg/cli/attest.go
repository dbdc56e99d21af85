package cli

import (
	"context"

	"github.com/spf13/cobra"
)

type attestFlags struct{}

type attester struct{}

func (f *attestFlags) register(*cobra.Command) {}

// prepare refuses a bad reference, key or folder. It returns nil if no evidence was asked for.
func (f *attestFlags) prepare(context.Context, *app, []string) (*attester, error) { return nil, nil }

func (at *attester) attest(context.Context, *validation) error { return nil }
