//go:build e2e

package e2e

import (
	"encoding/hex"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/aicr-toolkit/aicr/recipes"
	"github.com/aicr-toolkit/aicr/tools/testbed"
	"github.com/aicr-toolkit/aicr/tools/testenv"
	"github.com/aicr-toolkit/aicr/tools/testgpu"
)

func TestGPUsVouchForEvidence(t *testing.T) {
	const leaf = "h100-generic-training"
	c, authority := own(t, filled(leaf, testbed.Layout{})), testgpu.NewAuthority()
	for name, host := range map[string]string{"docker-registry": sharedRegistry(t).Host, "zot": own(t, testbed.StartZot).Host} {
		t.Run(name, func(t *testing.T) {
			term, repository, pointer := newTerminal(t).on(c).withKeys(), host+"/gpus/evidence", "evidence/"+leaf+".yaml"
			term.write("empty-root.json", emptyTrustedRoot)
			require.NoError(t, os.CopyFS(term.path("recipes"), recipes.FS()))
			strict := "optional: [probes]\nallowSimulated: true\nminAttestedGPUs: 32\nkeys:\n- publicKey: |\n    " + strings.ReplaceAll(term.read("cosign.pub"), "\n", "\n    ")
			term.write("nvidia.yaml", strict)
			term.write("evidence/policy.yaml", "gpuRoots: ['"+authority.Root()+"']\n"+strict)
			term.bash("git init -qb main; git add -A; git commit -qm catalog").exits(0)
			byPolicy := func(args ...string) result {
				return term.aicr(append(append([]string{"evidence"}, args...), "--policy", "evidence/policy.yaml")...)
			}

			term.aicr("validate", "-r", leaf, "--read-only", "--emit-attestation", "--key", "cosign.key").exits(0)
			nonce, err := hex.DecodeString(strings.TrimSpace(term.aicr("evidence", "nonce", "out").exits(0).stdout))
			require.NoError(t, err)
			require.Len(t, nonce, 32)
			for node := range 4 {
				term.write(fmt.Sprint(node, ".json"), string(authority.Node(8, "GH100", nonce, "580.126")))
			}
			term.aicr("evidence", "attach", "out", "--gpu-report", "0.json").exits(3).says("its chain of certificates fails")
			byPolicy("attach", "out", "--gpu-report", "0.json", "1.json", "2.json").exits(0).says("24 of 32 GPUs attested")
			term.aicr("evidence", "publish", "out", "--push", repository, "--pointer-dir", "evidence").exits(0).says("identifies one device")
			byPolicy("verify", pointer).exits(1).says("minAttestedGPUs is 32")
			term.aicr("evidence", "gate", "--base", "main", "--strict").exits(1).says("24 of 32 GPUs attested")

			ref := term.pushed(pointer)
			byPolicy("attach", pointer, "--gpu-report", "2.json", "--gpu-report", "3.json").exits(0).says("8 GPU reports are about to be published")
			assert.Equal(t, ref, term.pushed(pointer))
			const all = "32 of 32 GPUs attested, GH100, driver 580.126"
			byPolicy("verify", pointer, "-r", leaf).exits(0).says(all)
			byPolicy("show", pointer).exits(0).says(all)
			term.aicr("evidence", "gate", "--base", "main", "--strict").exits(0).says(all)
			term.aicr("evidence", "verify", pointer, "--policy", "nvidia.yaml").exits(1).says("0 of 32 GPUs attested")
			term.aicr("evidence", "show", pointer).exits(0).says("0 of 32 GPUs attested")
			term.cosignVerify(ref, "cosign.pub").exits(0)

			term.aicr("evidence", "save", pointer, "-o", "evidence.tar").exits(0)
			byPolicy("verify", "evidence.tar").exits(0).says(all)
			term.aicr("evidence", "publish", "evidence.tar", "--push", repository+"-inside", "-o", "inside.yaml").exits(0)
			byPolicy("verify", "inside.yaml").exits(0).says(all)

			// Attached at the same time, and through a pointer that has its folder beside it, none is lost.
			term.aicr("validate", "-r", leaf, "--read-only", "--emit-attestation=next", "--key", "cosign.key", "--push", repository, "--full").exits(0)
			next, err := hex.DecodeString(strings.TrimSpace(term.aicr("evidence", "nonce", "next").exits(0).stdout))
			require.NoError(t, err)
			var attaching errgroup.Group
			for node := range 4 {
				file := fmt.Sprint("next-", node, ".json")
				term.write(file, string(authority.Node(8, "GH100", next, "580.126")))
				attaching.Go(term.command("aicr", "evidence", "attach", "next/pointer.yaml", "--gpu-report", file, "--policy", "evidence/policy.yaml").Run)
			}
			require.NoError(t, attaching.Wait())
			byPolicy("verify", "next/pointer.yaml").exits(0).says(all)
			byPolicy("verify", "next").exits(0).says(all)

			// Neither saving again nor judging the snapshot again drops reports in silence.
			term.aicr("snapshot", "-r", leaf, "-o", "snapshot.yaml").exits(0)
			again := []string{"validate", "-r", leaf, "-s", "snapshot.yaml", "--no-cluster", "--emit-attestation=again", "--key", "cosign.key"}
			term.aicr(again...).exits(0)
			third, err := hex.DecodeString(strings.TrimSpace(term.aicr("evidence", "nonce", "again").exits(0).stdout))
			require.NoError(t, err)
			term.aicr("evidence", "save", "again", "-o", "again.tar").exits(0)
			for _, input := range []string{"again", "again.tar"} {
				term.write("node.json", string(authority.Node(8, "GH100", third, "580.126")))
				byPolicy("attach", input, "--gpu-report", "node.json").exits(0).says("8 of 32 GPUs attested")
			}
			term.aicr("evidence", "save", "again", "-o", "again.tar").exits(0)
			byPolicy("verify", "again.tar").exits(1).says("16 of 32 GPUs attested")
			term.aicr(append(again, "--push", repository)...).exits(0).says("8 GPU reports in again fit this evidence, and were not pushed")

			t.Run("a real report", func(t *testing.T) {
				report, chain := testenv.ReferenceData(t, "gpu-attestation", "blackwell-report.hex"), testenv.ReferenceData(t, "gpu-attestation", "blackwell-chain.pem")
				term.t = t
				term.aicr("evidence", "attach", pointer, "--gpu-report", report, chain).exits(3).says("its nonce fails: a GB100 with driver 575.32")
				text := terminal{t: t}.read(report)
				term.write("edited.hex", text[:8]+hex.EncodeToString(nonce)+text[72:])
				term.aicr("evidence", "attach", pointer, "--gpu-report", "edited.hex", chain).exits(3).says("its signature fails")
			})
		})
	}
}
