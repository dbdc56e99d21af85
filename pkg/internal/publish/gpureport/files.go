package gpureport

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"
)

// The limits on all the reports of one bundle. docs/gpu-attestation.md states them.
const (
	MaxReports = 2048
	MaxBytes   = 30 << 20
)

const setVersion = "1.0.0"

var errTooMany = fmt.Errorf("there are more than the %d reports allowed", MaxReports)

// reports stops at the limit, since a few bytes of JSON make a report.
type reports []Report

func (all *reports) UnmarshalJSON(data []byte) error {
	items := json.NewDecoder(bytes.NewReader(data))
	if start, _ := items.Token(); start != json.Delim('[') {
		return nil // nvattest writes null when it fails
	}
	for items.More() {
		if len(*all) == MaxReports {
			return errTooMany
		}
		var r Report
		if err := items.Decode(&r); err != nil || len(r.Certificate) == 0 || len(r.Evidence) == 0 {
			return fmt.Errorf("report %d must have certificate and evidence, each in base64", len(*all)+1)
		}
		*all = append(*all, r)
	}
	return nil
}

// set is what "nvattest collect-evidence" prints, and what we store.
type set struct {
	SchemaVersion string  `json:"schemaVersion,omitempty"`
	Evidences     reports `json:"evidences"`
	ResultMessage string  `json:"result_message,omitempty"`
}

// Marshal writes reports as they are stored.
func Marshal(all []Report) ([]byte, error) {
	return json.Marshal(set{SchemaVersion: setVersion, Evidences: all})
}

// Parse reads JSON: what Marshal or nvattest wrote, or the bare list of NVIDIA's SDKs.
func Parse(data []byte) ([]Report, error) {
	var s set
	var err error
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("[")) {
		err = json.Unmarshal(data, &s.Evidences)
	} else {
		err = json.Unmarshal(data, &s)
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("it cannot be read: %.200s", err.Error())
	case s.SchemaVersion != "" && s.SchemaVersion != setVersion:
		return nil, fmt.Errorf("its schemaVersion is %.20q, and this aicr reads %s: upgrade", s.SchemaVersion, setVersion)
	case len(s.Evidences) == 0 && s.ResultMessage != "":
		return nil, fmt.Errorf("it holds no report, since nvattest ended with %.200q", s.ResultMessage)
	case len(s.Evidences) == 0:
		return nil, errors.New("it holds no report")
	}
	return s.Evidences, nil
}

// parseEach takes several nodes' output in one file.
func parseEach(text []byte) (all []Report, err error) {
	for values := json.NewDecoder(bytes.NewReader(text)); len(all) == 0 || values.More(); {
		var value json.RawMessage
		if err := values.Decode(&value); err != nil {
			return nil, fmt.Errorf("it cannot be read as JSON, hex or PEM: %w", err)
		}
		found, err := Parse(value)
		if all = append(all, found...); err != nil {
			return nil, err
		}
		if len(all) > MaxReports {
			return nil, errTooMany
		}
	}
	return all, nil
}

// File is the text of a file that the user named.
type File struct {
	Name string
	Text []byte
}

// Named is a report, with where the user can find it.
type Named struct {
	Report
	Name string
}

// Gather reads files of JSON, and pairs each report in hex with the chain in PEM that has the same turn.
func Gather(files []File) ([]Named, error) {
	var all, bare []Named
	var chains [][]byte
	for _, f := range files {
		if block, _ := pem.Decode(f.Text); block != nil {
			chains = append(chains, f.Text)
			continue
		}
		if evidence, err := hex.DecodeString(strings.Join(strings.Fields(string(f.Text)), "")); err == nil && len(evidence) > 0 {
			bare = append(bare, Named{Report{Evidence: evidence}, f.Name})
			continue
		}
		found, err := parseEach(f.Text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w; give what \"nvattest collect-evidence --format json\" prints", f.Name, err)
		}
		for i, r := range found {
			all = append(all, Named{r, fmt.Sprintf("report %d of %s", i+1, f.Name)})
		}
	}
	if len(bare) != len(chains) {
		return nil, fmt.Errorf("there are %d reports in hex and %d chains in PEM; give each report its chain, in the same order", len(bare), len(chains))
	}
	for i := range bare {
		bare[i].Certificate = chains[i]
	}
	if len(all)+len(bare) > MaxReports {
		return nil, errTooMany
	}
	return append(all, bare...), nil
}
