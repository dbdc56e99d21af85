package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/deliver"
)

func (a *app) nonceCommand() *cobra.Command {
	var f bundleFlags
	cmd := &cobra.Command{
		Use:   "nonce INPUT",
		Short: "Print the nonce that GPUs sign to vouch for evidence",
		Long: `Print the nonce that GPUs sign to vouch for evidence: 32 bytes in hex, derived
from its snapshot's digest and its recipe's. Of a pointer it takes the first
attestation; one with several clusters needs --cluster-name.`,
		Example: `  NONCE=$(aicr evidence nonce out)
  nvattest collect-evidence --nonce $NONCE --format json > node-1.json`,
		Args: oneInput(anyInput),
		RunE: func(cmd *cobra.Command, args []string) error {
			b, err := f.openOne(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			nonce, err := b.GPUNonce()
			if err != nil {
				return err
			}
			if _, err := b.Contents(); err != nil { // replay holds the two digests to the files
				return evidenceExit(err)
			}
			return a.output("", fmt.Appendf(nil, "%x\n", nonce))
		},
	}
	f.register(cmd)
	return cmd
}

type attachFlags struct {
	bundleFlags
	files  []string
	policy string
	yes    bool
}

func (a *app) attachCommand() *cobra.Command {
	var f attachFlags
	cmd := &cobra.Command{
		Use:   "attach INPUT --gpu-report FILE...",
		Short: "Attach GPUs' signed reports to evidence",
		Long: `Attach GPUs' signed reports beside evidence, whose digest and signatures stay
as they are. They go where INPUT's bundle is: its folder, archive or registry.

Of each report it checks the chain to NVIDIA's root, then the signature, then
the nonce of "evidence nonce". If any fails it exits 3, and attaches nothing.

A report identifies one device for good, to whoever can read the evidence.`,
		Example: "  aicr evidence attach out --gpu-report node-*.json\n  aicr evidence attach out/pointer.yaml --gpu-report report.hex chain.pem",
		Args:    someInputs(anyInput),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(f.files) == 0 {
				return errors.New("name the reports with --gpu-report FILE..., after the evidence")
			}
			f.files = append(f.files, args[1:]...) // a flag takes only the first of a pattern's files
			return a.attach(cmd.Context(), &f, args[0])
		},
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().StringArrayVar(&f.files, "gpu-report", nil, "a `FILE` from nvattest, or a report in hex or its chain in PEM; more may follow")
	cmd.Flags().StringVar(&f.policy, "policy", "", "accept the gpuRoots of this policy `FILE`, in place of NVIDIA's root")
	cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, "do not ask before the reports go to a registry")
	f.register(cmd)
	return cmd
}

func (a *app) attach(ctx context.Context, f *attachFlags, input string) (err error) {
	pushing := false
	o := evidence.GPUOptions{Files: f.files, BeforePush: func(reports int) error {
		pushing = true
		return a.beforePublishingGPUs(ctx, reports, f.yes)
	}}
	if f.policy != "" {
		if o.Policy, err = readPolicy(f.policy); err != nil {
			return err
		}
	}
	lock, err := deliver.Lock(input) // an archive, and a registry's list, lose what is added at the same time
	if err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }() // the end of the process unlocks it too
	b, err := f.openOne(ctx, input)
	if err != nil {
		return err
	}
	added, err := b.AttachGPUs(ctx, o)
	if err == nil && pushing {
		err = attachBeside(ctx, input, b.Digest(), o)
	}
	if err != nil {
		return evidenceExit(err)
	}
	contents, err := b.Contents()
	if err != nil {
		return evidenceExit(err)
	}
	gpus, err := b.GPUs(contents, o.Policy)
	if err != nil {
		return err
	}
	a.Notef("Attached %d new reports: %s.", added, gpus)
	for _, note := range gpus.Notes {
		a.Notef("Warning: %s.", note)
	}
	if added > 0 && !pushing {
		a.Note("They are in no registry until \"aicr evidence publish\" or \"sign\" sends them. Each identifies one device for good, to whoever gets the evidence.")
	}
	return nil
}

// attachBeside keeps the folder that a pointer was written with whole, since it may be published again.
func attachBeside(ctx context.Context, pointer, digest string, o evidence.GPUOptions) error {
	dir := outputDir(filepath.Dir(pointer))
	if dir == "" || !isFile(pointer) {
		return nil
	}
	local, _ := evidence.Open(ctx, dir, evidence.Registry{}) // one that cannot be read is not this one
	if local == nil || local.Digest() != digest {
		return nil
	}
	_, err := local.AttachGPUs(ctx, o)
	return err
}

func (a *app) beforePublishingGPUs(ctx context.Context, reports int, yes bool) error {
	if reports == 0 {
		return nil
	}
	a.Notef("Warning: %d GPU reports are about to be published. Each identifies one device for good, by its key and serial number.", reports)
	return a.confirmPush(ctx, "Push them?", yes)
}

// noteUnsentGPUs tells of reports that an earlier run on the same snapshot left in dir. They fit
// the new bundle too, but only a command that warns of it publishes them.
func (a *app) noteUnsentGPUs(ctx context.Context, dir string) {
	if !isDir(filepath.Join(dir, deliver.GPUFolder)) {
		return
	}
	if b, err := evidence.Open(ctx, dir, evidence.Registry{}); err == nil && b.GPUReports() > 0 {
		a.Notef("%d GPU reports in %s fit this evidence, and were not pushed: \"aicr evidence publish\" sends them.", b.GPUReports(), dir)
	}
}
