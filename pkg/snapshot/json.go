package snapshot

import (
	"encoding/json"
	"errors"

	"sigs.k8s.io/yaml"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/jsondoc"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
)

// JSON is [Snapshot.Marshal] as JSON, which [Parse] reads too.
func (s *Snapshot) JSON() ([]byte, error) {
	data, err := s.Marshal()
	if err == nil {
		data, err = yaml.YAMLToJSON(data) // the keys are in the YAML tags alone
	}
	if err == nil {
		data, err = jsondoc.Indented(json.RawMessage(data))
	}
	if len(data) > yamldoc.MaxSnapshotSize {
		return nil, errors.New("as JSON the snapshot would be larger than aicr reads; write it as YAML")
	}
	return data, err
}
