package main

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCompareLeavesTheWarmUpOutOfTheMedian(t *testing.T) {
	runs := []usage{{900, 5}, {30, 1}, {10, 8}, {20, 2}}
	results, err := (&bench{runs: 3}).compare(func() (u usage, _ error) {
		u, runs = runs[0], runs[1:]
		return u, nil
	})
	require.NoError(t, err)
	assert.Equal(t, []usage{{wall: 20, peak: 8}}, results)
}

func TestCompareRefusesAFailedRun(t *testing.T) {
	_, err := (&bench{runs: 1}).compare(func() (usage, error) { return usage{}, errors.New("exit status 1") })
	assert.EqualError(t, err, "exit status 1")
}

func TestAFigurePastItsLimitFailsTheReport(t *testing.T) {
	half, whole := usage{wall: time.Second}, usage{wall: 2 * time.Second}
	assert.NoError(t, report([]figure{ratio("time", half, whole, 0.5), amount("size", 45e6, 45, mB)}))
	assert.EqualError(t, report([]figure{ratio("time", half, whole, 0.49), amount("size", 45e6+1, 45, mB)}), "2 of 2 limits missed")
}
