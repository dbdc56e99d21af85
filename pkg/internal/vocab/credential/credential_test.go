package credential_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/credential"
)

func pathsIn(t *testing.T, text string) []string {
	t.Helper()
	root, err := yamldoc.Parse("values.yaml", []byte(text))
	require.NoError(t, err, text)
	return credential.Paths(root)
}

// file makes a text the value of the key f.
func file(text string) string { return "f: |\n  " + strings.ReplaceAll(text, "\n", "\n  ") }

func TestCredentialsAreFoundAndTheirPathsDoNotHoldThem(t *testing.T) {
	for text, want := range map[string]string{
		`grafana: {adminPassword: s3cret}`:         "grafana.adminPassword",
		`password: 123456`:                         "password",
		`password: $uperman`:                       "password",
		`password: /s3cret/x`:                      "password",
		`NGC_API_KEY: s3cret`:                      "NGC_API_KEY",
		`APIKey: s3cret`:                           "APIKey",
		`db: {pass: s3cret}`:                       "db.pass",
		`clientSecret: s3cret`:                     "clientSecret",
		`aws_secret_access_key: s3cret`:            "aws_secret_access_key",
		`passwordBase64: s3cret`:                   "passwordBase64",
		`.dockerconfigjson: s3cret`:                ".dockerconfigjson",
		`dockerConfigJson: s3cret`:                 "dockerConfigJson",
		`passwords: {admin: s3cret}`:               "passwords.admin",
		`cmd: curl -u me:s3cret https://a.example`: "cmd",
		`xml: <a><password>s3cret</password></a>`:  "xml",
		file("kind: Secret\ndata:\n  a: {{ printf \"%s:%s\" .Values.user \"s3cret\" | b64enc }}"): "f.data.a",
		`tokens: [s3cret]`:                                                              "tokens[0]",
		`token: {value: s3cret}`:                                                        "token.value",
		`license: {key: s3cret}`:                                                        "license.key",
		`headers: {Authorization: Basic s3cret}`:                                        "headers.Authorization",
		`env: [{name: A, value: b}, {value: s3cret, name: HF_TOKEN}]`:                   "env[HF_TOKEN].value",
		`env: [DB_PASSWORD=s3cret]`:                                                     "env[0].DB_PASSWORD",
		`args: [--verbose, --api-key=s3cret]`:                                           "args[1].api-key",
		`args: [--password, s3cret]`:                                                    "args[1]",
		`command: login --token s3cret`:                                                 "command.token",
		`source: https://s3cret@charts.example/a`:                                       "source",
		`source: oci://me:s3cret@charts.example/a`:                                      "source",
		`source: https://me:s3/cr#et@charts.example/a`:                                  "source",
		`source: me:s3cret@charts.example/a`:                                            "source",
		`source: https://charts.example/a?private_token=s3cret`:                         "source",
		`source: https://charts.example/a?sv=1&sig=s3cret`:                              "source",
		`cache: redis://:s3cret@cache:6379`:                                             "cache",
		`dsn: me:s3cret@tcp(db)/a`:                                                      "dsn",
		`dsn: Server=db;Password=s3cret;`:                                               "dsn.Password",
		`mirrors: {"https://me:s3cret@a.example": b}`:                                   "mirrors.*",
		`repos: [{name: "https://me:s3cret@a.example"}]`:                                "repos[0].name",
		`config: '{"db": {"password": "s3cret"}}'`:                                      "config.db.password",
		`extraSecrets: [{name: a, data: {b: s3cret}}]`:                                  "extraSecrets[a].data.b",
		"a: ghp_" + strings.Repeat("s3cret", 6):                                         "a",
		file("-----BEGIN EC PRIVATE" + " KEY-----\ns3cret"):                             "f",
		file("[db]\npassword = s3cret"):                                                 "f.password",
		file("kind: Secret\nstringData:\n  anything: s3cret"):                           "f.stringData.anything",
		file("a: b\n# password: s3cret"):                                                "f.password",
		file("a: b\npassword: |\n  s3cret"):                                             "f.password",
		file(`token: {{ "s3cret" | b64enc }}`):                                          "f.token",
		file(`token: {{ .Values.a | default "s3cret" }}`):                               "f.token",
		file("{{- $password := \"s3cret\" }}\na: b"):                                    "f.password",
		file("a: [\n- name: A_TOKEN\n  value: s3cret"):                                  "f.A_TOKEN",
		file("a: [\nkind: Secret\ndata:\n  b: s3cret"):                                  "f.data",
		file("{{- if .Values.a }}\nenv:\n- name: A_TOKEN\n  value: s3cret\n{{- end }}"): "f.env[A_TOKEN].value",
	} {
		assert.Equal(t, []string{want}, pathsIn(t, text), text)
	}
}

func TestWhatOnlySoundsLikeACredentialIsNone(t *testing.T) {
	for _, text := range []string{
		`{existingSecret: grafana-admin, existingSecretKey: password, existingSecretPasswordKey: password}`,
		`{secretName: a, secretNamespace: b, tlsSecret: c, passwordKey: admin-password, passwordFile: a.txt}`,
		`{imagePullSecrets: [ngc], pullSecret: ngc, global: {imagePullSecrets: [{name: ngc}]}}`,
		`{tokenTTL: 3600, tokenUrl: "https://id.example/token", tokenizer: llama, maxTokens: 512, tokens: 8, eos_token: "</s>"}`,
		`{automountServiceAccountToken: true, createSecret: false, usePassword: "true", bypass: all}`,
		`{password: "", token: null, secret: {}, apiKey: ~, credentials: []}`,
		`{password: $(PASSWORD), token: "${TOKEN}", apiKey: "{{ .Values.key }}", secret: <your-secret>}`,
		`{bearerToken: /var/run/secrets/token, GOOGLE_APPLICATION_CREDENTIALS: /etc/gcp/key.json, auth: basic}`,
		`env: [{name: HF_TOKEN, valueFrom: {secretKeyRef: {name: hf, key: token}}}]`,
		`{password: {name: db, key: password}, tolerations: [{key: nvidia.com/gpu, value: present}], topologyKey: zone}`,
		`args: [--token-file=/a/token, --use-token, --verbose, --max-num-batched-tokens, "8192", --password=$(PASSWORD)]`,
		`{path: "abfss://data@account.example/a", cmd: "curl -u $USER:$PASSWORD a", run: "docker run -u app:staff a"}`,
		file("kind: Secret\ndata:\n  a: {{ printf \"%s:%s\" .Values.user .Values.password | b64enc }}"),
		`source: oci://registry.example:5000/a@sha256:abc`,
		`{source: "ssh://git@git.example/a?ref=v1", b: "git@git.example:a/b.git", c: "https://a.example/b@v1"}`,
		`{image: "busybox:1.37@sha256:12", member: "serviceAccount:a@b.example", url: "postgres://app:$(PASSWORD)@db/a"}`,
		file("kind: Secret\ndata:\n  password: {{ required \"set it\" .Values.password | b64enc }}"),
		file("kind: Secret\nmetadata: {name: a}\ntype: kubernetes.io/service-account-token"),
		file("TOKEN=$(cat /a/token)\ncurl -H \"Authorization: Bearer $TOKEN\" a"),
	} {
		assert.Empty(t, pathsIn(t, text), text)
	}
}

// The charts are as Helm renders them with their defaults, and NVIDIA's catalog as it is published.
func TestFalseAlarmsInPublicFiles(t *testing.T) {
	reference := os.Getenv("AICR_REFERENCE_DATA")
	if reference == "" {
		t.Skip("AICR_REFERENCE_DATA is not set")
	}
	for _, pattern := range []string{"charts/*.yaml", "workloads/*.yaml", "nvidia-aicr/recipes/components/*/*.yaml"} {
		names, err := filepath.Glob(filepath.Join(reference, pattern))
		require.NoError(t, err)
		require.NotEmpty(t, names, pattern)
		for _, name := range names {
			data, err := os.ReadFile(name)
			require.NoError(t, err)
			var want []string
			if filepath.Base(name) == "volcano.yaml" { // "--secret NAME" could as well be a password
				want = []string{"f.spec.template.spec.containers[main].command[6]"}
			}
			assert.Equal(t, want, pathsIn(t, file(string(data))), name)
		}
	}
}
