package sign

import (
	"bytes"
	"encoding/base64"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func TestFormsOfKey(t *testing.T) {
	private, public, err := GenerateKeyPair([]byte("pw"))
	require.NoError(t, err)
	t.Setenv("COSIGN_PASSWORD", "pw")
	inUTF16 := func(order unicode.Endianness) func(string, []byte) string {
		return func(_ string, key []byte) string {
			lines := bytes.ReplaceAll(key, []byte("\n"), []byte("\r\n"))
			return file(t, must(unicode.UTF16(order, unicode.UseBOM).NewEncoder().Bytes(lines)))
		}
	}
	for name, store := range map[string]func(variable string, key []byte) string{
		"UTF-16LE": inUTF16(unicode.LittleEndian),
		"UTF-16BE": inUTF16(unicode.BigEndian),
		"a variable": func(variable string, key []byte) string {
			t.Setenv(variable, strings.TrimSpace(string(key)))
			return "env://" + variable
		},
	} {
		signer, err := New(t.Context(), Options{Key: store("PRIVATE", private)}, noTerminal)
		require.NoError(t, err, name)
		key, err := LoadPublicKey(t.Context(), store("PUBLIC", public))
		require.NoError(t, err, name)
		assert.Equal(t, key.Fingerprint(), signAndVerify(t, signer).Identity, name)
	}
}

func TestAWrongKeyIsNamedAndNeverPrinted(t *testing.T) {
	const secret = "aHVudGVyMg"
	const key = "-----BEGIN PRIVATE KEY-----\n" + secret + "==\n-----END PRIVATE KEY-----\n"
	encoded := base64.StdEncoding.EncodeToString([]byte(key))
	t.Setenv("ENCODED", encoded)
	t.Setenv("ONE_LINE", strings.ReplaceAll(key, "\n", `\n`))
	t.Setenv("OTHER", secret)
	t.Setenv("EMPTY", "")
	t.Setenv("PATH", "")
	huge := file(t, nil)
	require.NoError(t, os.Truncate(huge, 4<<30))
	for ref, want := range map[string]string{
		"env://EMPTY":                       "EMPTY is not set, or is empty",
		"env://ENCODED":                     "is in base64",
		"env://ONE_LINE":                    "lost its line breaks",
		"env://OTHER":                       "holds no PEM key",
		"env://":                            "a variable's name",
		"env://" + secret + "==":            "a variable's name",
		"env://" + key:                      "not the key itself",
		encoded:                             "not the key itself",
		huge:                                "larger than the limit of 1 MiB",
		file(t, nil):                        "is empty",
		file(t, []byte("<!DOCTYPE html>")):  "is a web page",
		"https://" + secret + "@127.0.0.1/": "put the key in a file",
		"hashivault://key":                  "aicr-kms link",
	} {
		_, signing := New(t.Context(), Options{Key: ref}, noTerminal)
		_, verifying := LoadPublicKey(t.Context(), ref)
		for _, err := range []error{signing, verifying} {
			require.ErrorContains(t, err, want)
			assert.NotContains(t, err.Error(), secret)
			assert.NotContains(t, err.Error(), encoded)
		}
	}
	for _, o := range []Options{{TrustedRoot: huge}, {SigningConfig: huge}} {
		_, err := New(t.Context(), o, noTerminal)
		assert.ErrorContains(t, err, "larger than the limit of 1 MiB")
	}
}
