package images

import (
	"encoding/csv"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/imageref"
	"github.com/aicr-toolkit/aicr/tools/testenv"
)

var digest = "sha256:" + strings.Repeat("ab", 32)

func resource(spec string) string { return "kind: Thing\nmetadata: {name: t}\nspec: " + spec }

func pod(container string) string {
	return "kind: Pod\nmetadata: {name: p}\nspec:\n  containers:\n  - {name: c, " + container + "}"
}

func TestExtract(t *testing.T) {
	for name, c := range map[string]struct {
		manifest string
		want     []string
	}{
		"a container is normalised": {pod("image: busybox:1.37"), []string{"pod docker.io/library/busybox:1.37"}},
		"no tag is not latest":      {pod("image: busybox"), []string{"pod docker.io/library/busybox incomplete"}},
		"a registry with a port":    {pod("image: 'localhost:5000/a@" + digest + "'"), []string{"pod localhost:5000/a@" + digest}},
		"an injected image":         {pod("image: auto"), nil},
		"a custom resource": {
			"kind: Alertmanager\nspec: {image: quay.io/p/alertmanager:v1, version: v1}",
			[]string{"operand quay.io/p/alertmanager:v1"},
		},
		"a pod template in a custom resource": {
			resource("{template: {spec: {containers: [{name: c, image: ray}]}}}"),
			[]string{"operand docker.io/library/ray incomplete"},
		},
		"arguments, variables and decoys": {
			pod(`args: [--reloader=quay.io/p/reloader:v0.65.1, "--listen=0.0.0.0:8080", "https://example.com/a:b"],
       env: [{name: RELATED_IMAGE_X, value: "quay.io/x/y:1"}]`),
			[]string{"operand quay.io/p/reloader:v0.65.1", "operand quay.io/x/y:1"},
		},
		"a flag and its value apart": {pod(`args: [--helper-image, "alpine:3"]`), []string{"operand docker.io/library/alpine:3"}},
		"more decoys": {
			pod(`args: ["--taint=nvidia.com/gpu:NoSchedule", "--limit=nvidia.com/gpu:8", "--image-registry=ghcr.io/x",
       "--image-service=cache.svc:8080", "--peer=etcd:2379", "--mount=data/dir:1.0", "--os-image=projects/x/images/y",
       "--image-renderer=renderer:8081", "--image-repository=ghcr.io/a/prefix", "--selector=example.com/tier:v1", "--label=app.kubernetes.io/version:1.2", "--chart=oci://ghcr.io/a/b:1.0"],
       env: [{name: IMAGE_PULL_SECRET, value: ns/secret}, {name: LOGO_IMAGE, value: static/logo.png},
       {name: MS_REPOSITORY, value: ghcr.io/a/b}, {name: MS_TAG, value: v1.0}, {name: ROLE, value: "arn:aws:iam::1:role/x"}]`),
			nil,
		},
		"a chart and a checkout": {
			resource("{a: {repository: org/project, version: 1.2.3}, b: {repository: github.com/org/project, tag: v1.2.3}}"), nil,
		},
		"repository, image and version": {
			resource("{mig: {repository: nvcr.io/nvidia/cloud-native, image: k8s-mig-manager, version: v0.4.2}, vgpu: {image: vgpu-manager, enabled: false}}"),
			[]string{"operand nvcr.io/nvidia/cloud-native/k8s-mig-manager:v0.4.2"},
		},
		"registry, repository, tag and digest": {
			resource(`{x: {registry: quay.io, repository: a/b, tag: "1", digest: "` + digest + `"}}`),
			[]string{"operand quay.io/a/b:1@" + digest},
		},
		"an unquoted tag keeps its zero": {resource("{image: {repository: redis, tag: 7.10}}"), []string{"operand docker.io/library/redis:7.10"}},
		"a digest for a version": {
			resource("{x: {repository: r.io/a, image: b, version: '" + digest + "'}}"), []string{"operand r.io/a/b@" + digest},
		},
		"a deep path with no registry": {
			resource("{image: {name: binder, repository: local/dev/kai, tag: v1}}"), []string{"operand docker.io/local/dev/kai/binder:v1"},
		},
		"Helm's word of a pull": {"Pulled: ghcr.io/a/chart:1.0.0\nDigest: " + digest + "\n---\n" + pod("image: 'r.io/x:1'"), []string{"pod r.io/x:1"}},
		"the joined output of several pulls": {
			pod("image: 'r.io/x:1'") + strings.Repeat("\nPulled: ghcr.io/a/chart:2.0.0\nDigest: "+digest, 2) + "\n---\n" + pod("image: 'r.io/y:2'"),
			[]string{"pod r.io/x:1", "pod r.io/y:2"},
		},
		"a repository alone":      {resource("{image: {repository: nginx, tag: ''}}"), []string{"operand docker.io/library/nginx incomplete"}},
		"a name that only labels": {resource("{image: {name: b, repository: r.io/a/b, tag: v1}}"), []string{"operand r.io/a/b:v1"}},
		"variables with one stem": {
			pod("env: [{name: PROXY_IMAGE, value: r.io/proxy}, {name: PROXY_IMAGE_TAG, value: v2}, {name: INIT_IMAGE, value: r.io/init}]"),
			[]string{"operand r.io/proxy:v2", "operand r.io/init incomplete"},
		},
		"flags with one stem": {
			pod("args: [--agent-image-repository=r.io/agent, --agent-image-tag=v3]"), []string{"operand r.io/agent:v3"},
		},
		"a list in a variable": {
			pod(`env: [{name: BROKER_IMAGES, value: "3.8=r.io/broker:3.8\n3.9=r.io/broker:3.9"}]`),
			[]string{"operand r.io/broker:3.8", "operand r.io/broker:3.9"},
		},
		"a registry and tag for all below": {
			resource("{global: {hub: r.io/mesh, tag: 1.2.0, proxy: {image: proxyv2}}}"), []string{"operand r.io/mesh/proxyv2:1.2.0"},
		},
		"a ConfigMap's example": {"kind: ConfigMap\ndata: {_example: 'image: r.io/x:1'}", nil},
		"a map of images":       {resource("{images: {proxy: 'envoy:v1'}}"), []string{"operand docker.io/library/envoy:v1"}},
		"a switch governs what is below it": {
			resource("{a: {enabled: false, b: {enabled: true, image: 'r.io/b:1'}}, c: {image: 'r.io/c:1', service: {enabled: false}}}"),
			[]string{"disabled r.io/b:1", "operand r.io/c:1"},
		},
		"a block follows its own process": {
			resource("{a: {service: {enabled: false, image: 'r.io/a:1'}, args: {podImage: 'r.io/b:1'}}}"),
			[]string{"disabled r.io/a:1", "disabled r.io/b:1"},
		},
		"anchors and merge keys": {
			resource("{a: {image: &i {repository: r.io/a, tag: v1}}, b: {image: {<<: *i, tag: v2}}}"),
			[]string{"operand r.io/a:v1", "operand r.io/a:v2"},
		},
		"YAML, JSON and settings in a ConfigMap": {
			`kind: ConfigMap
data:
  a.yaml: |
    binder:
      image: {name: binder, repository: r.io/kai, tag: v1}
  b.json: '{"image": "r.io/json:2"}'
  c.toml: |
    # sandbox_image = "r.io/comment:1"
    sandbox_image = "pause:3.10"
`,
			[]string{"operand r.io/kai/binder:v1", "operand r.io/json:2", "operand docker.io/library/pause:3.10"},
		},
		"a script":           {pod(`command: [sh, -c, "echo 12:30; kubectl run x --image=r.io/x:1 --port=a/b:c"]`), []string{"operand r.io/x:1"}},
		"a policy's pattern": {resource("{pattern: {spec: {containers: [{image: '!*:latest'}]}}}"), nil},
		"a schema's example": {"kind: CustomResourceDefinition\nspec: {example: {image: 'r.io/x:1'}}", nil},
		"a list of objects":  {`{"kind": "List", "items": [{"kind": "Pod", "spec": {"containers": [{"image": "r.io/x:1"}]}}]}`, []string{"pod r.io/x:1"}},
		"a BOM and CRLF":     {"\ufeff" + strings.ReplaceAll(pod("image: 'r.io/x:1'"), "\n", "\r\n"), []string{"pod r.io/x:1"}},
	} {
		t.Run(name, func(t *testing.T) {
			found, err := Extract("m.yaml", []byte(c.manifest))
			require.NoError(t, err)
			var got []string
			for _, f := range found {
				got = append(got, f.Class+" "+f.Image+map[bool]string{true: " incomplete"}[f.Incomplete])
			}
			assert.ElementsMatch(t, c.want, got)
		})
	}
}

func TestExtractSaysWhere(t *testing.T) {
	found, err := Extract("m.yaml", []byte(`kind: Job
metadata: {name: j, annotations: {helm.sh/hook: "pre-install, pre-upgrade"}}
spec:
  template:
    spec:
      initContainers:
      - name: wait
        image: r.io/wait:1
`))
	require.NoError(t, err)
	assert.Equal(t, []Found{{
		Image: "r.io/wait:1", Class: Pod, Hook: "pre-install,pre-upgrade",
		Where: "Job/j/spec.template.spec.initContainers[wait].image", Line: 8,
	}}, found)
}

func TestExtractRefusesWhatIsMalformed(t *testing.T) {
	for manifest, want := range map[string]string{
		resource(`{x: {registry: quay.io, repository: a/b, tag: "1", digest: "sha256:abc"}}`): `m.yaml:3: Thing/t/spec.x: "quay.io/a/b:1@sha256:abc" is not an image reference; a digest is`,
		pod("args: ['--x=r.io/a:1@sha256:abc']"):                                              "64 hex digits",
		pod("image: 'r.io/a:'"):                                                               `"r.io/a:" is not an image reference`,
		"Error: chart not found":                                                              "not a Kubernetes object",
		"a: [":                                                                                "not valid YAML",
	} {
		_, err := Extract("m.yaml", []byte(manifest))
		assert.ErrorContains(t, err, want)
	}
}

func TestExtractFindsTheLabelledImagesOfRealCharts(t *testing.T) {
	dir := testenv.ReferenceData(t, "charts")
	table, err := os.ReadFile(filepath.Join(dir, "images.tsv"))
	require.NoError(t, err)
	reader := csv.NewReader(strings.NewReader(string(table)))
	reader.Comma = '\t'
	rows, err := reader.ReadAll()
	require.NoError(t, err)
	want := map[string][]string{}
	for _, row := range rows[1:] {
		want[row[0]] = append(want[row[0]], row[3]+" "+imageref.Parse(row[1]).String()+" "+row[2])
	}
	require.NotEmpty(t, want)
	for component := range maps.Keys(want) {
		data, err := os.ReadFile(filepath.Join(dir, component+".yaml"))
		require.NoError(t, err)
		found, err := Extract(component, data)
		require.NoError(t, err)
		var got []string
		for _, f := range found {
			got = append(got, f.Class+" "+f.Image+" "+f.Where)
		}
		assert.ElementsMatch(t, want[component], got, component)
	}
}
