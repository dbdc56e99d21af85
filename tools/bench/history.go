package main

import (
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// history verifies a full pointer, of a run a day, beside one with only the newest run.
func (b *bench) history() ([]figure, error) {
	const attestations = 32
	if err := b.takeSmallSnapshot(); err != nil {
		return nil, err
	}
	if err := os.RemoveAll(b.path("history")); err != nil { // left by a run with -keep
		return nil, err
	}
	env, repository := b.env, b.repository()
	defer func() { b.env = env }()
	for days := attestations - 1; days >= 0; days-- {
		date := time.Now().AddDate(0, 0, -days).UTC().Truncate(time.Second)
		if err := b.writeDatedSnapshot("dated", date); err != nil {
			return nil, err
		}
		b.env = append(slices.Clone(env), fmt.Sprint("SOURCE_DATE_EPOCH=", date.Unix()))
		_, err := b.command(validateOffline("dated") + withKey + "--emit-attestation newest --pointer-dir history --push " + repository)
		if err != nil {
			return nil, err
		}
	}
	u, err := b.compare(b.task(verify+"history/"+recipeName+".yaml"), b.task(verify+"newest/pointer.yaml"))
	if err != nil {
		return nil, err
	}
	return []figure{ratio("verify 32 attestations / one", u[0], u[1], 1.5)}, nil
}

func (b *bench) writeDatedSnapshot(name string, date time.Time) error {
	data, err := os.ReadFile(b.path(smallSnapshot))
	if err != nil {
		return err
	}
	s, err := snapshot.Parse(smallSnapshot, data)
	if err != nil {
		return err
	}
	s.Metadata.CapturedAt = date
	data, err = s.Marshal()
	if err != nil {
		return err
	}
	return os.WriteFile(b.path(name+".yaml"), data, 0o644)
}
