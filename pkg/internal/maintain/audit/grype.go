package audit

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Database is Grype's.
type Database struct {
	// Built is zero if there is none to use.
	Built time.Time `json:"built,omitzero"`
	Old   bool      `json:"old,omitempty"`
	Grype string    `json:"grype,omitempty"` // its version
	// Problem says why it is missing or old, and what to do.
	Problem string `json:"problem,omitempty"`
}

// Grype runs the program of that name. It never downloads anything.
type Grype struct {
	Database Database
	path     string
	dir      string
}

// grypeConfig stands in for the user's, whose rules could drop findings unseen.
// Grype would refuse an old database, which still tells of old flaws.
const grypeConfig = `check-for-app-update: false
external-sources: {enable: false}
db: {auto-update: false, validate-age: false, validate-by-hash-on-start: false}
`

const getDatabase = `run "grype db update", or "grype db import FILE" in an air gap`

// OpenGrype finds the program and its database. That either is missing is no
// error: the Database says so. Close it afterwards.
func OpenGrype(ctx context.Context, maxAge time.Duration) (*Grype, error) {
	dir, err := os.MkdirTemp("", "aicr-grype-")
	if err != nil {
		return nil, err
	}
	g := &Grype{dir: dir}
	if err := os.WriteFile(filepath.Join(dir, "grype.yaml"), []byte(grypeConfig), 0o600); err != nil {
		g.Close()
		return nil, err
	}
	missing := g.find(ctx)
	switch age := time.Since(g.Database.Built); {
	case missing != nil:
		g.Database.Problem = missing.Error()
	case age > maxAge:
		g.Database.Old, g.Database.Problem = true, "the database is older than --max-db-age allows; "+getDatabase
	case age < -24*time.Hour:
		g.Database.Old, g.Database.Problem = true, "the database is dated after today, so its age is not known; set this machine's clock"
	}
	return g, nil
}

// Close removes its files.
func (g *Grype) Close() { _ = os.RemoveAll(g.dir) }

func (g *Grype) find(ctx context.Context) error {
	var err error
	if g.path, err = exec.LookPath("grype"); err != nil {
		return errors.New("there is no program grype on the PATH; install it, then " + getDatabase)
	}
	var version struct{ Version string }
	if err := run(g.command(ctx, "version"), &version); err != nil {
		return fmt.Errorf("grype does not run: %w", err)
	}
	g.Database.Grype = version.Version

	var status struct {
		Built time.Time
		Valid bool
		Error string
	}
	cmd := g.command(ctx, "db", "status")
	cmd.Env = append(cmd.Env, "GRYPE_DB_VALIDATE_BY_HASH_ON_START=true") // once, for it is gigabytes
	err = run(cmd, &status)
	if err != nil || !status.Valid || status.Built.IsZero() {
		why := status.Error
		if why == "" {
			why = cmp.Or(err, errors.New("it has no date")).Error()
		}
		return fmt.Errorf("grype has no database to use (%s); %s", why, getDatabase)
	}
	g.Database.Built = status.Built.UTC()
	return nil
}

// command keeps, of the user's settings, only where the database is.
func (g *Grype) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, g.path, append(args, "--config", filepath.Join(g.dir, "grype.yaml"), "--output", "json")...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool {
		return strings.HasPrefix(setting, "GRYPE_") && !strings.HasPrefix(setting, "GRYPE_DB_CACHE_DIR=")
	})
	cmd.Env = append(cmd.Env, "NO_COLOR=1")
	return cmd
}

// run decodes what the program printed, even if it failed.
func run[T any](cmd *exec.Cmd, into *T) error {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	unreadable := json.Unmarshal(out, into)
	if err != nil {
		return fmt.Errorf("%w: %s", err, clip(strings.TrimSpace(stderr.String())))
	}
	return unreadable
}

type grypeMatch struct {
	Vulnerability struct {
		ID, Severity string
		Fix          struct{ Versions []string }
	}
	RelatedVulnerabilities []struct{ ID string }
	Artifact               struct{ Name, Version, PURL string }
}

// Match returns the vulnerabilities of an SBOM's packages, worst first.
func (g *Grype) Match(ctx context.Context, sbom []byte) ([]Vulnerability, error) {
	cmd := g.command(ctx)
	cmd.Stdin = bytes.NewReader(sbom)
	var result struct{ Matches *[]grypeMatch }
	if err := run(cmd, &result); err != nil {
		return nil, err
	}
	if result.Matches == nil {
		return nil, errors.New("its output has no list of matches")
	}
	var found []Vulnerability
	for _, m := range *result.Matches {
		v := Vulnerability{
			ID: m.Vulnerability.ID, Severity: Severity(strings.ToLower(m.Vulnerability.Severity)), FixedIn: m.Vulnerability.Fix.Versions,
			Package: m.Artifact.Name, Version: m.Artifact.Version, PURL: m.Artifact.PURL,
		}
		if v.Severity.rank() == 0 {
			v.Severity = Unknown
		}
		for _, related := range m.RelatedVulnerabilities {
			if related.ID != "" && related.ID != v.ID {
				v.Aliases = append(v.Aliases, related.ID)
			}
		}
		found = append(found, v)
	}
	slices.SortFunc(found, order)
	// A package counts once, however many of the image's files hold it.
	return slices.CompactFunc(found, func(a, b Vulnerability) bool { return order(a, b) == 0 }), nil
}

// order puts the worst first.
func order(a, b Vulnerability) int {
	return cmp.Or(b.Severity.rank()-a.Severity.rank(), cmp.Compare(a.Severity, b.Severity),
		cmp.Compare(a.ID, b.ID), cmp.Compare(a.Package, b.Package), cmp.Compare(a.Version, b.Version), cmp.Compare(a.PURL, b.PURL))
}
