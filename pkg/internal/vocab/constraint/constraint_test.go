package constraint_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/constraint"
)

func parse(t *testing.T, text string) constraint.Expr {
	t.Helper()
	e, err := constraint.Parse(text)
	require.NoError(t, err)
	return e
}

func TestHolds(t *testing.T) {
	const gke = ">= 1.34.3-gke.1318000 < 1.35.0 || >= 1.35.0-gke.2745000"
	for _, c := range []struct {
		expr, actual string
		want         bool
	}{
		{"ubuntu", "ubuntu", true},
		{"ubuntu", "Ubuntu", false},
		{"24.10", "24.1", false},
		{"Ubuntu 24.04 LTS", "Ubuntu 24.04 LTS", true},
		{"iommu=pt", "iommu=pt", true},
		{"ubuntu || cos", "cos", true},
		{"!= cos", "ubuntu", true},
		{"!= cos", "cos", false},
		{"== 1.33", "v1.33.0-eks-1", true},
		{"== 1.33", "1.33.5", false},
		{"= 1.32.4", "1.32.4-gke.100", true},
		{"== 1.32.4-gke.200", "1.32.4-gke.100", false},
		{">=1.20.7", "v1.20.7-eks-d88609", true},
		{">= 1.30", "1.30.9", true},
		{"<= 1.30", "1.30.9", true},
		{"> 1.30", "1.30.9", false},
		{">= 1.9", "1.10", true},
		{">= 6.8", "6.8.0-1028-aws", true},
		{">= 6.8", "6.6.72+", false},
		{">= 0.4.1", "0.4.1-rc.1", true},
		{">= v24.6.0", "v24.3.9", false},
		{">= 1.34.3-gke.1318000", "v1.34.3-gke.1000000", false},
		{">= 1.34.3-gke.1318000", "v1.34.3", false},
		{"> 1.32.4", "1.32.4-gke.100", true},
		{"<= 1.32.4", "1.32.4-gke.100", false},
		{gke, "v1.34.3-gke.1318000", true},
		{gke, "v1.34.4-gke.1", true},
		{gke, "v1.35.0-gke.100", false},
		{gke, "v1.35.1-gke.100", true},
		{">= 6.8.0-1050", "6.8.0-1035-aws", false},
		{">= 6.8.0-1050", "6.8.0-1050-aws", true},
		{">= 6.8.0-1050", "6.8.0-10000-aws", true},
		{">= 6.8.0-1050", "6.11.0-3-aws", true},
		{">= 6.8.0-1050", "6.8.0", false},
		{"< 6.8.0-1050", "6.8.0-1035-aws", true},
		{"== 6.8.0-1050-aws", "6.8.0-1035-aws", false},
		{"== 6.8.0-1035-aws", "6.8.0-1035-oracle", false},
		{"== 6.8.0-1035", "6.8.0-1035-aws", true},
		{"!= 6.8.0-1031-aws", "6.8.0-1035-aws", true},
		{"!= 6.8.0-1035-aws", "6.8.0-1035-aws", false},
		{">= 5.14.0-427.20", "5.14.0-427.13.1.el9_4.x86_64", false},
		{">= 5.15.0-306.177", "5.15.0-306.177.4.el8uek.x86_64", true},
		{">= 6.8.5", "6.8", false},
		{">= 6.6.87.3", "6.6.87.2-microsoft-standard-WSL2", false},
		{">= 6.6", "6.6.87.2-microsoft-standard-WSL2", true},
		{">= 6.1", "6.1.141.amzn2023.x86_64", true},
		{">= 1.34.1+k3s2", "v1.34.1+k3s1", false},
		{">= 1.34.1+rke2r1", "v1.34.1+rke2r2", true},
		{">= v26.3.2", "v26.3.2_0123456789ab", true},
		{">= 24.04", "24.04.3 LTS", true},
		{">= 1.32.0-0", "v1.32.0-eks-1", true},
		{">= v0.1.0-alpha.11", "v0.1.0-alpha.9", false},
		{">= v0.1.0-alpha.11", "v0.1.0-rc.1", true},
		{">= v0.1.0-alpha.11", "v0.1.0", true},
		{">= 1.0 || nightly", "nightly", true},
	} {
		got, err := parse(t, c.expr).Holds(c.actual)
		require.NoError(t, err, c)
		assert.Equal(t, c.want, got, c)
	}
}

func TestOrderingNeedsAVersion(t *testing.T) {
	for _, actual := range []string{"", "latest", "1..2"} {
		got, err := parse(t, "<= 9").Holds(actual)
		require.ErrorContains(t, err, "not a version")
		assert.False(t, got)
	}
}

func TestBuildsOfTwoVendorsHaveNoOrder(t *testing.T) {
	holds, err := parse(t, ">= 1.34.3-gke.100").Holds("v1.34.3-eks-200")
	assert.ErrorContains(t, err, "no order")
	assert.False(t, holds)
}

func TestParseRefuses(t *testing.T) {
	for text, want := range map[string]string{
		" ":               "empty",
		">= 1.30 ||":      "is empty",
		">= 1.30, < 1.35": "commas",
		">=1.30,<1.35":    "commas",
		"=> 1.30":         "no operator",
		"≥ 1.30":          "no operator",
		"~> 1.30":         "no operator",
		"1.30 < 1.35":     "no operator before",
		">=":              "nothing follows",
		">= newest":       "needs a version",
	} {
		_, err := constraint.Parse(text)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestHoldsNumber(t *testing.T) {
	for _, c := range []struct {
		expr   string
		actual float64
		want   bool
	}{
		{">= 500", 460, false},
		{">= 500", 500, true},
		{"<= 200", 200.5, false},
		{">= 99.25", 99.5, true},
		{"> 1 < 2", 1.5, true},
	} {
		got, err := parse(t, c.expr).HoldsNumber(c.actual)
		require.NoError(t, err)
		assert.Equal(t, c.want, got, c)
	}
	_, err := parse(t, ">= 1.2.3").HoldsNumber(5)
	require.ErrorContains(t, err, "not a number")
	_, err = parse(t, "<= 200").HoldsNumber(math.NaN())
	require.ErrorContains(t, err, "no measurement")
}

func TestWeakens(t *testing.T) {
	for _, c := range []struct {
		child, parent string
		want          bool
	}{
		{">= 1.30", ">= 1.34", true},
		{">= 1.32", ">= 1.32.4", true},
		{">= 1.34", ">= 1.30", false},
		{">= 1.30.0", ">= 1.30", false},
		{">= 1.34 || >= 1.29 < 1.30", ">= 1.30", true},
		{"< 1.36", ">= 1.30", true},
		{"cos", "ubuntu", false},
		{"4", "8", false},
	} {
		assert.Equal(t, c.want, parse(t, c.child).Weakens(parse(t, c.parent)), c)
	}
	assert.True(t, parse(t, ">= 99.25").WeakensNumber(parse(t, ">= 99.5")))
	assert.False(t, parse(t, ">= 99.5").WeakensNumber(parse(t, ">= 99.25")))
}
