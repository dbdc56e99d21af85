package bomcli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/safetext"
	"github.com/aicr-toolkit/aicr/pkg/internal/maintain/chartlint"
)

type lintOptions struct {
	checkout
	cache, charts string
}

func (a *app) lintCommand() *cobra.Command {
	var o lintOptions
	cmd := &cobra.Command{
		Use:   "lint",
		Short: "Check each leaf against the charts at hand, without a network",
		Example: `  aicr-bom lock --refresh && aicr-bom lint
  aicr-bom lint --charts charts`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.lint(cmd.Context(), &o) },
	}
	o.register(cmd)
	cmd.Flags().Lookup("kube-version").Usage = "try this Kubernetes `VERSION` where a chart fails at a leaf's floor"
	cmd.Flags().StringVar(&o.charts, "charts", "", "also look in `DIR`, for CHART-VERSION[.tgz] or a rendered COMPONENT.yaml")
	_ = cmd.MarkFlagDirname("charts")
	cacheFlag(cmd, &o.cache)
	return cmd
}

func (a *app) lint(ctx context.Context, o *lintOptions) (err error) {
	o.options.CacheDir, err = cacheDir(o.cache, "charts")
	if err != nil {
		return err
	}
	if err := o.open(); err != nil {
		return err
	}
	report, err := chartlint.Run(ctx, o.catalog, o.leaves, chartlint.Options{Options: o.options, ChartsDir: o.charts})
	if err != nil {
		return err
	}
	for _, f := range report.Findings {
		where := f.Leaves[0]
		if len(f.Leaves) > 1 {
			where += fmt.Sprintf(" and %d more", len(f.Leaves)-1)
		}
		a.Println(safetext.Terminal(fmt.Sprintf("%s: %s: %s (%s)", f.Component, f.Rule, f.Message, where)))
	}
	a.noteCharts("checked with each leaf's values", report.Checked)
	a.noteCharts("checked as rendered with other values, so not for unknown values", report.Partly)
	a.noteCharts("not checked, but for the recipe's own manifests", report.Unchecked)
	if len(report.Unchecked)+len(report.Partly) > 0 {
		a.Note("'aicr-bom lock --refresh' pulls the charts; a kustomization is never checked")
	}
	summary := fmt.Sprintf("leaves: %d, findings: %d", len(o.leaves), len(report.Findings))
	if len(report.Findings) > 0 {
		return failure{errors.New(summary)}
	}
	a.Note(summary)
	return nil
}

func (a *app) noteCharts(how string, charts []string) {
	if len(charts) > 0 {
		a.Notef("%s: %s", how, strings.Join(charts, ", "))
	}
}
