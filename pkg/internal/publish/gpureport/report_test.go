package gpureport

import (
	"encoding/hex"
	"encoding/pem"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/tools/testenv"
	"github.com/aicr-toolkit/aicr/tools/testgpu"
)

var (
	today = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	ours  = [32]byte{1, 2, 3}
)

func realFile(t testing.TB, name string) File {
	text, err := os.ReadFile(testenv.ReferenceData(t, "gpu-attestation", name))
	require.NoError(t, err)
	return File{name, text}
}

func TestRealReports(t *testing.T) {
	root, _ := pem.Decode(realFile(t, "device-root.pem").Text)
	assert.Equal(t, NVIDIARoot, fingerprint(root.Bytes))
	nvidia, random := []string{NVIDIARoot}, rand.New(rand.NewPCG(19, 0))
	for files, want := range map[string]struct {
		gpus       int
		gpu, nonce string
	}{
		"hopper-1.json": {1, "a GH100 with driver 590.12", "e97b23a1718095a0"},
		"hopper-4.json": {4, "a GH100 with driver 590.12", "e97b23a1718095a0"},
		"blackwell-report.hex blackwell-chain.pem": {1, "a GB100 with driver 575.32", "931d8dd0add203ac"},
	} {
		var given []File
		for name := range strings.FieldsSeq(files) {
			given = append(given, realFile(t, name))
		}
		all, err := Gather(given)
		require.NoError(t, err)
		keys := map[string]bool{}
		for _, r := range all {
			own := [32]byte(r.Evidence[4:36])
			assert.Equal(t, want.nonce, hex.EncodeToString(own[:8]))
			gpu, err := r.Verify(nvidia, own, today)
			require.NoError(t, err)
			assert.Equal(t, want.gpu, gpu.String())
			keys[gpu.Key] = true

			_, err = r.Verify([]string{"00"}, own, today)
			require.ErrorIs(t, err, ErrChain)
			_, err = r.Verify(nvidia, ours, today)
			require.ErrorIs(t, err, ErrNonce)
			_, err = Report{r.Certificate, slices.Concat(r.Evidence[:4], ours[:], r.Evidence[36:])}.Verify(nvidia, ours, today)
			require.ErrorIs(t, err, ErrSignature)
			for range 10 {
				changed := slices.Clone(r.Evidence)
				changed[random.IntN(len(changed))] ^= 1 << random.IntN(8)
				_, err = Report{r.Certificate, changed}.Verify(nvidia, own, today)
				require.ErrorIs(t, err, ErrSignature)
			}
		}
		assert.Len(t, keys, want.gpus)
	}
}

func TestWhichOfTheThreeFails(t *testing.T) {
	authority := testgpu.NewAuthority()
	roots := []string{strings.TrimPrefix(authority.Root(), "sha256:")}
	device, other := authority.Device("GH100"), authority.Device("GH100")
	good, leaf := device.Report(ours[:], "590.12"), device.Issue("leaf", false)
	message := good.Evidence[:len(good.Evidence)-signatureSize]
	withChain := func(edit func(*testgpu.Holder)) testgpu.Report {
		edited := leaf
		edited.Chain = slices.Clone(leaf.Chain)
		edit(&edited)
		return edited.Sign(message)
	}
	for name, tt := range map[string]struct {
		report testgpu.Report
		want   error
	}{
		"sound":                     {good, nil},
		"another root":              {testgpu.NewAuthority().Device("GH100").Report(ours[:], "1.1"), ErrChain},
		"a switch":                  {authority.Device("LS_10").Report(ours[:], "1.1"), ErrChain},
		"another device in between": {withChain(func(h *testgpu.Holder) { h.Chain[1] = other.Chain[0] }), ErrChain},
		"another order":             {withChain(func(h *testgpu.Holder) { h.Chain[2], h.Chain[3] = h.Chain[3], h.Chain[2] }), ErrChain},
		"no root":                   {withChain(func(h *testgpu.Holder) { h.Chain = h.Chain[:4] }), ErrChain},
		"a device that makes more":  {device.Device("GH100").Report(ours[:], "1.1"), ErrChain},
		"a device that cannot sign": {authority.Issue("GH100 A01", false).Report(ours[:], "1.1"), ErrChain},
		"another GPU's chain":       {testgpu.Report{Certificate: other.Report(ours[:], "1.1").Certificate, Evidence: good.Evidence}, ErrSignature},
		"no bytes":                  {testgpu.Report{Certificate: good.Certificate}, ErrSignature},
		"another kind of message":   {leaf.Sign(slices.Concat([]byte{0x11, 0x83}, message[2:])), ErrSignature},
		"two exchanges":             {leaf.Sign(slices.Concat(message, message[:40])), ErrSignature},
		"cut short":                 {leaf.Sign(message[:100]), ErrSignature},
		"another nonce":             {device.Report(make([]byte, 32), "590.12"), ErrNonce},
	} {
		_, err := Report(tt.report).Verify(roots, ours, today)
		assert.ErrorIs(t, err, tt.want, name)
	}

	_, err := Report(good).Verify(roots, ours, today.AddDate(-10, 0, 0))
	require.ErrorIs(t, err, ErrChain)
	gpu, err := Report(device.Report(ours[:], "<b>")).Verify(roots, ours, today)
	require.NoError(t, err)
	assert.Empty(t, gpu.Driver)
}

func TestFilesThatHoldNoReports(t *testing.T) {
	for text, says := range map[string]string{
		"":   "cannot be read",
		"[]": "holds no report",
		`{"evidences": null, "result_message": "NVML Error"}`: `ended with "NVML Error"`,
		`{"schemaVersion": "2.0.0"}`:                          "upgrade",
		`[{"evidence": "%"}]`:                                 "report 1 must have",
		`[{"evidences": []}]`:                                 "report 1 must have",
		"11e0":                                                "1 reports in hex and 0 chains",
		"[" + strings.Repeat(`{"certificate": "AA==", "evidence": "AA=="},`, MaxReports) + "{}]": fmt.Sprint("more than the ", MaxReports),
	} {
		_, err := Gather([]File{{"a", []byte(text)}})
		assert.ErrorContains(t, err, says)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	r := testgpu.NewAuthority().Device("GH100").Report(ours[:], "590.12")
	all, err := Gather([]File{
		{"joined", slices.Concat(testgpu.JSON(r), []byte("\r\n"), testgpu.JSON(r))},
		{"wrapped", fmt.Appendf(nil, "%X\r\n%x\r\n", r.Evidence[:30], r.Evidence[30:])},
		{"openssl's", append([]byte("subject=a\n"), r.Certificate...)},
	})
	require.NoError(t, err)
	require.Len(t, all, 3)
	assert.Equal(t, r.Evidence, all[2].Evidence)
}

// FuzzReport gives its bytes to each parser: as a file, a chain, a certificate and a signed message.
func FuzzReport(f *testing.F) {
	authority := testgpu.NewAuthority()
	good := authority.Device("GH100").Report(ours[:], "590.12")
	short := slices.Concat(good.Evidence[:42], []byte{0, 0, 0}, good.Evidence[45+0x0DC0:len(good.Evidence)-signatureSize])
	leaf, _ := pem.Decode(good.Certificate)
	for _, seed := range [][]byte{testgpu.JSON(good), good.Certificate, good.Evidence, short, leaf.Bytes, []byte(`[{"evidence": "EeA="}]`), []byte("11e0")} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if m, err := parseMeasurements(data); err == nil {
			require.Equal(t, data[4:36], m.nonce[:])
			require.Regexp(t, `^[0-9.]{0,14}$`, m.driver)
		}
		all, _ := Gather([]File{{"a", data}})
		require.LessOrEqual(t, len(all), MaxReports)
		_, others := pem.Decode(good.Certificate)
		asLeaf := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: data}), others...)
		for _, r := range append(all, Named{Report: Report{data, good.Evidence}}, Named{Report: Report{asLeaf, good.Evidence}}) {
			_, err := r.Verify([]string{NVIDIARoot}, ours, today)
			require.Error(t, err, "NVIDIA certified none of these")
		}
	})
}

func BenchmarkVerify(b *testing.B) {
	authority := testgpu.NewAuthority()
	r, roots := Report(authority.Device("GH100").Report(ours[:], "590.12")), []string{strings.TrimPrefix(authority.Root(), "sha256:")}
	for b.Loop() {
		_, err := r.Verify(roots, ours, today)
		require.NoError(b, err)
	}
}
