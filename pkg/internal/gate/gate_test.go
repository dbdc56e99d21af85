package gate_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/recipes"
)

func TestAnEditAffectsExactlyTheLeavesThatUseIt(t *testing.T) {
	const efa = "602401143452.dkr.ecr.us-west-2.amazonaws.com/eks/aws-efa-k8s-device-plugin"
	r := newRepo(t)
	catalog, err := recipe.Embedded()
	require.NoError(t, err)
	for _, c := range []struct{ file, old, text, leaves, change string }{
		{"overlays/base.yaml", "spec:", "# a comment\nspec:", "^$", ""},
		{"components/gpu-operator/values-oke.yaml", "driver:", "driver:\n  version: 580.126.20", "-oke-", "gpu-operator values driver.version: added 580.126.20"},
		{"components/kubeflow-trainer/manifests/torch-distributed.yaml", "numNodes: 1", "numNodes: 2", "-kubeflow", "kubeflow-trainer manifest torch-distributed.yaml line 9: numNodes: 1 → numNodes: 2"},
		{"mixins/os-ubuntu.yaml", "24.04", "24.10", "-ubuntu-", "constraint OS.release.VERSION_ID: 24.04 → 24.10"},
		{"overlays/b200-any.yaml", ">= v", "> v", "^b200-", "deployment constraint Deployment.gpu-operator.version: >= v25.10.0 → > v25.10.0"},
		{"images.lock.yaml", "plugin:v0.5.18", "plugin:v0.5.19", "-eks-", "aws-efa image: " + efa + ":v0.5.18 (pod) → " + efa + ":v0.5.19 (pod)"},
		{"images.lock.yaml", "entries:", "# a comment\nentries:", "^$", ""},
		{"registry.yaml", "defaultChart: aws-efa-k8s-device-plugin", "defaultChart: efa", "-eks-", "aws-efa chart: aws-efa-k8s-device-plugin → efa"},
	} {
		var want []string
		for _, leaf := range catalog.Leaves() {
			if regexp.MustCompile(c.leaves).MatchString(leaf.Name) {
				want = append(want, leaf.Name)
			}
		}
		slices.Sort(want)
		before := r.read("recipes/" + c.file)
		r.replace("recipes/"+c.file, c.old, c.text)
		report := r.gate("")
		assert.Equal(t, want, affected(report), c.file)
		for _, a := range report.Affected {
			assert.Equal(t, "["+c.change+"]", fmt.Sprint(a.Changes))
		}
		assert.Contains(t, string(report.Markdown(false)), c.change)
		r.write("recipes/"+c.file, before)
	}
}

// resolved is each leaf's recipe as plain JSON, less what is not material. It
// uses neither the digest nor the diff.
func resolved(t *testing.T, dir string) map[string]string {
	out := map[string]string{}
	c, err := recipe.Open(dir, os.DirFS(dir))
	require.NoError(t, err)
	for _, leaf := range c.Leaves() {
		r, err := c.Recipe(leaf.Name)
		require.NoError(t, err)
		r.Metadata = recipe.Metadata{}
		data, err := json.Marshal(r)
		require.NoError(t, err)
		out[leaf.Name] = string(data)
	}
	return out
}

func TestTheAffectedSetIsThatOfAnIndependentComparison(t *testing.T) {
	r := newRepo(t)
	before := resolved(t, r.path("recipes"))
	var files []string
	require.NoError(t, fs.WalkDir(recipes.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if !entry.IsDir() && name != "images.lock.yaml" { // resolved has no images
			files = append(files, "recipes/"+name)
		}
		return err
	}))
	random := rand.New(rand.NewPCG(3, 4))
	digit := regexp.MustCompile(`\.\d`)
	edits := []func(string) string{
		func(s string) string { return s + "# a comment\n" },
		func(s string) string { return strings.ReplaceAll(strings.ReplaceAll(s, "\r", ""), "\n", "\r\n") },
		func(s string) string { return strings.Replace(s, ": true", ": false", 1) },
		func(s string) string { return strings.Replace(s, "        - gang-scheduling\n", "", 1) },
		func(s string) string { return strings.Replace(s, "  mixins:\n    - os-ubuntu\n", "", 1) },
		func(s string) string { // one version, if there is any
			found := digit.FindAllStringIndex(s, -1)
			if len(found) == 0 {
				return s
			}
			at := found[random.IntN(len(found))][0]
			return s[:at+1] + "7" + s[at+1:]
		},
	}
	sizes := map[int]bool{}
	for round := range 15 {
		originals := map[string]string{}
		for _, i := range random.Perm(len(files))[:10] {
			originals[files[i]] = r.read(files[i])
			r.write(files[i], edits[random.IntN(len(edits))](originals[files[i]]))
		}
		r.write("recipes/overlays/sized.yaml", sizedLeaf(strconv.Itoa(round+1), "1"))
		var want []string
		for name, now := range resolved(t, r.path("recipes")) {
			if before[name] != now {
				want = append(want, name)
			}
		}
		slices.Sort(want)
		require.Equal(t, want, affected(r.gate("")), "round %d: %v", round, slices.Sorted(maps.Keys(originals)))
		sizes[len(want)] = true
		for name, text := range originals {
			r.write(name, text)
		}
	}
	assert.Greater(t, len(sizes), 5, "the rounds are too alike to show much")
}

func TestOnlyTheChangeItselfCounts(t *testing.T) {
	r := newRepo(t)
	r.git("branch", "change")
	r.replace("recipes/overlays/base.yaml", ">= 1.", "> 1.")
	r.write("recipes/components/nfd/values.yaml", "later: true")
	r.commit()
	r.git("checkout", "--quiet", "change")
	r.write("recipes/overlays/sized.yaml", sizedLeaf("1", "1"))
	r.commit()
	r.write("recipes/overlays/uncommitted.yaml", sizedLeaf("2", "1"))

	assert.Equal(t, []string{"sized-1"}, affected(r.gate("change")))
	assert.Equal(t, []string{"sized-1", "sized-2"}, affected(r.gate("")))
}

func TestAHeadThatDoesNotResolve(t *testing.T) {
	r := newRepo(t)
	r.git("checkout", "--quiet", "-b", "change")
	r.git("rm", "--quiet", "recipes/components/kuberay-operator/values.yaml")
	report := r.gate("")
	assert.Equal(t, []string{"h100-eks-ubuntu-training-ray", "h100-gke-cos-training-ray", "h100-gke-cos-training-ray-gpustack-operator"}, affected(report))
	assert.Equal(t, "does not resolve", report.Affected[0].Digest)
	require.Len(t, report.Errors, 1)
	assert.Regexp(t, `^recipes/mixins/platform-ray.yaml:\d+: the catalog has no file`, report.Errors[0])
	assert.Equal(t, 1, report.Warnings)

	r.write("recipes/overlays/huge.yaml", strings.Repeat("#", 10<<20+1))
	r.commit()
	report = r.gate("change")
	assert.Equal(t, []string{"recipes/overlays/huge.yaml: larger than the limit of 10 MiB"}, report.Errors)
	assert.Empty(t, report.RemovedLeaves, "what cannot be read is not known to be removed")

	require.NoError(t, os.Symlink("base.yaml", r.path("recipes/overlays/link.yaml")))
	r.commit()
	for _, head := range []string{"change", ""} {
		assert.Contains(t, string(r.gate(head).Markdown(false)), "link.yaml: a catalog holds no links")
	}
}

func TestTextFromTheChangeStaysText(t *testing.T) {
	r := newRepo(t)
	const text = "`` | <img src=x> @someone #1 [a](https://example.com)\n### Forged\n\x1b[2J"
	r.write("recipes/components/kuberay-operator/values.yaml", fmt.Sprintf("%q: %[1]q", text))
	r.write("recipes/overlays/a`b\n```\n### Forged <img>.yaml", sizedLeaf("1", "1"))
	r.write("evidence/<img src=x>\n### Forged.yaml", text)
	out := string(r.gate("").Markdown(false))

	assert.Contains(t, out, "<img src=x>")
	assert.NotContains(t, out, "\x1b")
	assert.NotContains(t, out, "\n### Forged")
	require.Equal(t, 2, strings.Count(out, "\n```"), "the commands' block opens and closes once")
	prose := regexp.MustCompile("(?s)\n```sh.*\n```\n").ReplaceAllString(out, "")
	prose = regexp.MustCompile("```` .*? ````|`[^`\n]*`").ReplaceAllString(prose, "")
	assert.NotRegexp(t, "<img|@someone|#1|example.com|`", prose)
}

func TestTheReportFitsACommentAtAnySize(t *testing.T) {
	r := newRepo(t)
	long := strings.Repeat("x", 150)
	for i := range 400 {
		n := strconv.Itoa(i + 1)
		r.write("recipes/overlays/"+n+".yaml", strings.Replace(sizedLeaf(n, "1"), "sized-", long, 1))
		r.write("evidence/"+long+n+".yaml", "schemaVersion: 1.0.0")
		r.write("evidence/orphan-"+long+n+".yaml", "")
	}
	out := r.gate("").Markdown(false)
	assert.Less(t, len(out), 65_000)
	assert.True(t, utf8.Valid(out))
	assert.Contains(t, string(out), "Affected leaf overlays: 400\n")
	assert.Regexp(t, `… and \d+ more`, string(out))
	assert.True(t, strings.HasSuffix(string(out), "it never blocks a merge.\n"))
}
