// Package testgpu is an authority of its own that certifies made-up GPUs, since no real
// one can be had to sign a test's nonce. Its chains and reports are laid out as real ones are.
package testgpu

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/sha512"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/binary"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"slices"
	"time"
)

// Holder is a key with its chain of certificates.
type Holder struct {
	key   *ecdsa.PrivateKey
	Chain []*x509.Certificate // its own first
}

// Report is one GPU's, as NVIDIA's tools write it.
type Report struct {
	Certificate []byte `json:"certificate"`
	Evidence    []byte `json:"evidence"`
}

// must panics, since only a broken source of randomness makes any of this fail.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// NewAuthority returns a provisioner, two steps below a new root.
func NewAuthority() Holder {
	return Holder{}.Issue("Test Device Identity CA", true).Issue("Test GH100 Identity", true).Issue("Test Provisioner", true)
}

// Issue certifies a new key. The zero Holder makes a root.
func (h Holder) Issue(name string, isAuthority bool) Holder {
	return h.issue(pkix.Name{CommonName: name, SerialNumber: rand.Text()}, isAuthority)
}

// Twin is the device with the same name and serial number under another key.
func (h Holder) Twin(device Holder) Holder { return h.issue(device.Chain[0].Subject, true) }

func (h Holder) issue(name pkix.Name, isAuthority bool) Holder {
	key := must(ecdsa.GenerateKey(elliptic.P384(), rand.Reader))
	template := &x509.Certificate{
		Subject: name, NotBefore: time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC), NotAfter: time.Date(9999, 12, 31, 0, 0, 0, 0, time.UTC),
		KeyUsage: x509.KeyUsageDigitalSignature,
	}
	if isAuthority {
		template.IsCA, template.BasicConstraintsValid, template.KeyUsage = true, true, x509.KeyUsageCertSign
	}
	parent, signer := template, key
	if h.key != nil {
		parent, signer = h.Chain[0], h.key
	}
	own := must(x509.ParseCertificate(must(x509.CreateCertificate(rand.Reader, template, parent, key.Public(), signer))))
	return Holder{key, append([]*x509.Certificate{own}, h.Chain...)}
}

// Root is the fingerprint by which a policy names the authority.
func (h Holder) Root() string {
	return fmt.Sprintf("sha256:%x", sha256.Sum256(h.Chain[len(h.Chain)-1].Raw))
}

// Device is a new one with that chip, such as GH100.
func (h Holder) Device(chip string) Holder { return h.Issue(chip+" A01 TEST BROM", true) }

// Report is a device's answer to a nonce. Each has a new leaf, as after a change of firmware.
func (h Holder) Report(nonce []byte, driver string) Report {
	sized := func(data []byte) []byte {
		return append(binary.LittleEndian.AppendUint16(nil, uint16(len(data))), data...)
	}
	return h.Issue("TEST FMC LF", false).Sign(slices.Concat(
		[]byte{0x11, 0xE0, 1, 0xFF}, nonce, []byte{0},
		[]byte{0x11, 0x60, 0, 0, 64, 0xC0, 0x0D, 0}, make([]byte, 0x0DC0+32),
		sized(append([]byte{3, 0}, sized([]byte(driver+"\x00"))...))))
}

// Sign makes a report of any bytes.
func (h Holder) Sign(message []byte) Report {
	digest := sha512.Sum384(message)
	r, s, err := ecdsa.Sign(rand.Reader, h.key, digest[:])
	report := Report{Evidence: slices.Concat(message, must(r, err).FillBytes(make([]byte, 48)), s.FillBytes(make([]byte, 48)))}
	for _, c := range h.Chain {
		report.Certificate = append(report.Certificate, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: c.Raw})...)
	}
	return report
}

// Node is the JSON of that many new devices' reports.
func (h Holder) Node(gpus int, chip string, nonce []byte, driver string) []byte {
	var all []Report
	for range gpus {
		all = append(all, h.Device(chip).Report(nonce, driver))
	}
	return JSON(all...)
}

// JSON is reports as "nvattest collect-evidence" prints them.
func JSON(reports ...Report) []byte {
	return fmt.Appendf(nil, `{"evidences": %s, "result_code": 0, "result_message": "Ok"}`, must(json.Marshal(reports)))
}
