package release

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"io"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// HelmSelector picks Helm's records, less those of earlier revisions.
const HelmSelector = "owner=helm,status!=superseded"

// maxRecordSize bounds a record once it is unpacked.
const maxRecordSize = 64 << 20

// AddHelm takes in one of Helm's records, and keeps the latest of each release.
func AddHelm(all *[]Release, secret *corev1.Secret) {
	if secret.Type != "helm.sh/release.v1" {
		return
	}
	r := Release{by: snapshot.ByHelm, name: secret.Labels["name"], namespace: secret.Namespace}
	r.revision, _ = strconv.Atoi(secret.Labels["version"]) // without it, any other is later
	i := slices.IndexFunc(*all, func(had Release) bool { return had.name == r.name && had.namespace == r.namespace })
	if i >= 0 && (*all)[i].revision > r.revision {
		return
	}
	if i >= 0 {
		*all = slices.Delete(*all, i, i+1)
	}

	var record struct {
		Config values `json:"config"`
		Chart  struct {
			Values   values `json:"values"`
			Metadata struct {
				Name    string `json:"name"`
				Version string `json:"version"`
			} `json:"metadata"`
		} `json:"chart"`
	}
	data, err := unpack(secret.Data["release"])
	switch status := secret.Labels["status"]; {
	case status == "uninstalled": // only its history was kept
	case err != nil || utiljson.Unmarshal(data, &record) != nil:
		r.doubt = snapshot.DoubtUnreadable
	case status != "deployed":
		r.doubt = snapshot.DoubtUnsettled
	}
	r.chart, r.version = record.Chart.Metadata.Name, record.Chart.Metadata.Version
	r.values, r.defaults = record.Config, record.Chart.Values
	*all = append(*all, r)
}

func unpack(text []byte) ([]byte, error) {
	unpacked, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(text)))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(unpacked, maxRecordSize)) // a longer one is cut, and so is no JSON
}
