package release

import (
	"cmp"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/strvals"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

type application struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		Destination struct {
			Server    string `json:"server"`
			Name      string `json:"name"`
			Namespace string `json:"namespace"`
		} `json:"destination"`
		argoSources
	} `json:"spec"`
	Status struct {
		Sync struct {
			Status    string   `json:"status"`
			Revision  string   `json:"revision"`
			Revisions []string `json:"revisions"`
			// ComparedTo is the spec that the status is of.
			ComparedTo *argoSources `json:"comparedTo"`
		} `json:"sync"`
	} `json:"status"`
}

type argoSources struct {
	Source  argoSource   `json:"source"`
	Sources []argoSource `json:"sources"`
}

// all takes the list in place of the single one, as Argo CD does.
func (s argoSources) all() []argoSource {
	if len(s.Sources) == 0 {
		return []argoSource{s.Source}
	}
	return s.Sources
}

type argoSource struct {
	RepoURL        string `json:"repoURL"`
	Chart          string `json:"chart"`
	Path           string `json:"path"`
	TargetRevision string `json:"targetRevision"`
	Helm           struct {
		Namespace      string     `json:"namespace"`
		Values         string     `json:"values"`
		ValuesObject   values     `json:"valuesObject"`
		ValueFiles     []string   `json:"valueFiles"`
		FileParameters []struct{} `json:"fileParameters"`
		Parameters     []struct {
			Name        string `json:"name"`
			Value       string `json:"value"`
			ForceString bool   `json:"forceString"`
		} `json:"parameters"`
	} `json:"helm"`
}

// AddArgo takes in an Application, as JSON.
func AddArgo(all *[]Release, data []byte) {
	var app application
	if utiljson.Unmarshal(data, &app) != nil {
		return
	}
	to, sync := app.Spec.Destination, app.Status.Sync
	if to.Name != "in-cluster" && strings.TrimSuffix(to.Server, "/") != "https://kubernetes.default.svc" {
		return
	}
	sources, revisions := app.Spec.all(), sync.Revisions
	if len(app.Spec.Sources) == 0 {
		revisions = []string{sync.Revision}
	}
	settled := sync.Status == "Synced" && (sync.ComparedTo == nil || reflect.DeepEqual(sync.ComparedTo.all(), sources))
	revisions = slices.Concat(revisions, make([]string, len(sources)))

	for i, source := range sources {
		r, isChart := source.release(revisions[i])
		r.name, r.namespace = app.Metadata.Name, cmp.Or(source.Helm.Namespace, to.Namespace)
		if r.doubt == "" && !settled {
			r.doubt = snapshot.DoubtUnsettled
		}
		if isChart {
			*all = append(*all, r)
		}
	}
}

func (s argoSource) release(synced string) (r Release, isChart bool) {
	r = Release{by: snapshot.ByArgoCD, chart: s.Chart, version: cmp.Or(exact(synced), exact(s.TargetRevision))}
	switch {
	case s.Chart != "":
	case strings.HasPrefix(s.RepoURL, "oci://"):
		r.chart = path.Base(s.RepoURL)
	case s.Path != "" && !reflect.ValueOf(s.Helm).IsZero():
		r.chart, r.version = path.Base(s.Path), "" // a git revision is no chart's version
	default:
		return r, false
	}

	var err error
	r.values, err = s.values()
	r.partial = len(s.Helm.ValueFiles)+len(s.Helm.FileParameters) > 0
	if err != nil {
		r.doubt = snapshot.DoubtUnreadable
	} else if r.partial {
		r.doubt = snapshot.DoubtOtherValues
	}
	return r, true
}

var bareComma = regexp.MustCompile(`\\?,`)

// values takes valuesObject in place of the text, then the parameters as Helm's --set, as Argo CD does.
func (s argoSource) values() (values, error) {
	all := s.Helm.ValuesObject
	if all == nil {
		if err := yaml.Unmarshal([]byte(s.Helm.Values), &all); err != nil {
			return nil, err
		}
	}
	if all == nil {
		all = values{}
	}
	for _, p := range s.Helm.Parameters {
		if !strings.HasPrefix(p.Value, "{") || !strings.HasSuffix(p.Value, "}") { // that would be a list
			p.Value = bareComma.ReplaceAllLiteralString(p.Value, `\,`)
		}
		set := strvals.ParseInto
		if p.ForceString {
			set = strvals.ParseIntoString
		}
		if err := set(p.Name+"="+p.Value, all); err != nil {
			return nil, err
		}
	}
	return all, nil
}
