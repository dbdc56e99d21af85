// Package testgrype makes a small database for Grype out of OSV records about Go modules.
package testgrype

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	_ "modernc.org/sqlite" // the format of Grype's database

	"github.com/aicr-toolkit/aicr/tools/testbed"
)

// Install puts the test bed's records into a database in dir, which is for GRYPE_DB_CACHE_DIR.
// Grype lays out the tables itself, as it does for every database that it imports.
func Install(dir string, built time.Time) error {
	records, err := testbed.OSVRecords()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	file := filepath.Join(dir, "new.db")
	err = edit(file, func(tx *sql.Tx) error {
		_, err := tx.Exec("CREATE TABLE db_metadata (build_timestamp datetime NOT NULL, model integer NOT NULL, revision integer NOT NULL, addition integer NOT NULL);"+
			"INSERT INTO db_metadata VALUES (?, 6, 1, 4)", built.UTC().Format(time.RFC3339))
		return err
	})
	if err != nil {
		return err
	}
	if err := load(dir, file); err != nil {
		return err
	}
	if err := os.Rename(filepath.Join(dir, "6", "vulnerability.db"), file); err != nil {
		return err
	}
	err = edit(file, func(tx *sql.Tx) error {
		w := &writer{tx: tx}
		w.insert("providers (id) VALUES ('osv')")
		for _, record := range records {
			w.add(record)
		}
		return w.err
	})
	if err != nil {
		return err
	}
	return load(dir, file)
}

func edit(file string, change func(*sql.Tx) error) error {
	db, err := sql.Open("sqlite", file)
	if err != nil {
		return err
	}
	defer db.Close()
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	return errors.Join(change(tx), tx.Commit())
}

func load(dir, file string) error {
	grype, err := testbed.Program("grype")
	if err != nil {
		return err
	}
	cmd := exec.Command(grype, "db", "import", file)
	cmd.Dir = dir
	cmd.Env = []string{"HOME=" + dir, "GRYPE_DB_CACHE_DIR=" + dir, "GRYPE_DB_AUTO_UPDATE=false", "GRYPE_CHECK_FOR_APP_UPDATE=false"}
	_, err = testbed.Output(cmd)
	return err
}

type osv struct {
	ID, Summary string
	Aliases     []string
	Affected    []struct {
		Package struct{ Name string }
		Ranges  []struct{ Events []event }
	}
	DatabaseSpecific struct{ Severity string } `json:"database_specific"`
}

type event struct {
	Introduced, Fixed string
	LastAffected      string `json:"last_affected"`
}

// object is a part of one of Grype's blobs.
type object = map[string]any

// writer keeps its first error.
type writer struct {
	tx  *sql.Tx
	err error
}

func (w *writer) insert(into string, values ...any) (id int64) {
	if w.err == nil {
		w.err = w.tx.QueryRow("INSERT INTO "+into+" RETURNING rowid", values...).Scan(&id)
	}
	return id
}

func (w *writer) blob(o object) int64 {
	data, _ := json.Marshal(o) // it holds only strings and numbers
	return w.insert("blobs (value) VALUES (?)", string(data))
}

func (w *writer) add(file string) {
	var record osv
	data, err := os.ReadFile(file)
	if err = errors.Join(err, json.Unmarshal(data, &record)); err != nil {
		w.err = fmt.Errorf("%s: %w", file, err)
		return
	}
	about := object{"id": record.ID, "description": record.Summary, "aliases": record.Aliases}
	if severity := strings.ToLower(record.DatabaseSpecific.Severity); severity != "" {
		about["severities"] = []object{{"scheme": "CHMLN", "value": strings.Replace(severity, "moderate", "medium", 1)}}
	}
	flaw := w.insert("vulnerability_handles (name, status, provider_id, blob_id) VALUES (?, 'active', 'osv', ?)", record.ID, w.blob(about))
	for _, affected := range record.Affected {
		var ranges []object
		for _, r := range affected.Ranges {
			ranges = append(ranges, rangesOf(r.Events)...)
		}
		module := w.insert("packages (ecosystem, name) VALUES ('go-module', ?) ON CONFLICT DO UPDATE SET name = name", affected.Package.Name)
		w.insert("affected_package_handles (vulnerability_id, package_id, blob_id) VALUES (?, ?, ?)",
			flaw, module, w.blob(object{"cves": record.Aliases, "ranges": ranges}))
	}
}

func rangesOf(events []event) []object {
	var ranges []object
	for i, e := range events {
		if e.Introduced == "" {
			continue
		}
		constraint, fix := ">="+e.Introduced, object{"state": "not-fixed"}
		if e.Introduced == "0" {
			constraint = ">=0.0.0-0"
		}
		if i+1 < len(events) && events[i+1].Fixed != "" {
			constraint, fix = constraint+",<"+events[i+1].Fixed, object{"state": "fixed", "version": events[i+1].Fixed}
		} else if i+1 < len(events) && events[i+1].LastAffected != "" {
			constraint += ",<=" + events[i+1].LastAffected
		}
		ranges = append(ranges, object{"version": object{"type": "go", "constraint": constraint}, "fix": fix})
	}
	return ranges
}
