package testbed

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
)

const vulnDB = "golang.org/x/vulndb@v0.0.0-20261105234957-e22db6528018"

// The program is written out when it is installed: a go.mod with these
// versions in the checkout would set off every scanner that reads it.
const (
	flawedModule = `module example.com/flawed

go 1.26

require (
	github.com/hashicorp/go-getter v1.5.11
	golang.org/x/text v0.3.7
)
`
	flawedMain = `package main

import (
	"os"

	"github.com/hashicorp/go-getter/helper/url"
	"golang.org/x/text/language"
)

func main() {
	url.Parse(os.Args[0])
	language.ParseAcceptLanguage(os.Args[0])
}
`
)

// flaws is "flawed", a program with two dependencies that have known flaws, and
// real OSV records: all of the Go team's about x/text, and GitHub's, which
// have severities, that the same module keeps.
func flaws() source {
	return source{name: "flaws-1", programs: []string{"flawed"}, install: func(dir, _ string) error {
		src := filepath.Join(dir, "src")
		if err := os.MkdirAll(src, 0o755); err != nil {
			return err
		}
		for name, text := range map[string]string{"go.mod": flawedModule, "main.go": flawedMain} {
			if err := os.WriteFile(filepath.Join(src, name), []byte(text), 0o644); err != nil {
				return err
			}
		}
		if err := goTool(dir, src, "build", "-mod=mod", "-trimpath", "-ldflags=-s -w", "-o", filepath.Join(dir, "bin", "flawed")); err != nil {
			return err
		}

		download := exec.Command("go", "mod", "download", "-json", vulnDB)
		download.Dir = src
		out, err := Output(download)
		if err != nil {
			return err
		}
		var module struct{ Dir string }
		if err := json.Unmarshal([]byte(out), &module); err != nil {
			return err
		}
		const script = `mkdir "$1" && cp internal/genericosv/testdata/osv/*.json $(grep -l '"name": "golang.org/x/text"' data/osv/*.json) "$1"`
		pick := exec.Command("sh", "-ec", script, "sh", filepath.Join(dir, "osv"))
		pick.Dir = module.Dir
		_, err = Output(pick)
		return err
	}}
}

// OSVRecords returns the files of real records, some of which are about the program "flawed".
func OSVRecords() ([]string, error) {
	program, err := Program("flawed")
	if err != nil {
		return nil, err
	}
	return filepath.Glob(filepath.Join(program, "..", "..", "osv", "*.json"))
}
