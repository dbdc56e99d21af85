// Package gpureport reads and checks the attestation reports that NVIDIA's GPUs sign.
package gpureport

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/sha256"
	"crypto/sha512"
	"crypto/x509"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"time"
)

// NVIDIARoot is the SHA-256 of the certificate "NVIDIA Device Identity CA", in DER.
const NVIDIARoot = "102bf659d5419614c9d8e6aecebc80454eb26b1df6a769ac720b9a690b167b48"

const (
	// maxEvidence is the size of NVML's buffer for a report.
	maxEvidence = 8 << 10
	maxChain    = 16 << 10
	// A chain is the firmware's key, the device's, a provisioner's, a chip's and the root.
	chainLength   = 5
	signatureSize = 96
)

// The three things that are checked, in their order.
var (
	ErrChain     = errors.New("its chain of certificates fails")
	ErrSignature = errors.New("its signature fails")
	ErrNonce     = errors.New("its nonce fails")
)

// Report is one GPU's answer, in the fields of NVIDIA's tools. Nothing in it is believed until it is verified.
type Report struct {
	// Certificate is the chain in PEM, leaf first.
	Certificate []byte `json:"certificate"`
	// Evidence is an SPDM request for measurements, and the signed response.
	Evidence []byte `json:"evidence"`
}

// GPU is what a sound report shows.
type GPU struct {
	// Key is the SHA-256 of the device's own key. The key that signs comes from it, and changes with the firmware.
	Key string
	// Serial is the one in the device's certificate, if it has one.
	Serial string
	// Chip is such as GH100.
	Chip string
	// Driver is empty if the report names none.
	Driver string
	// Root is the SHA-256 of the chain's root.
	Root string
}

// Verify checks the chain to one of the roots, then the signature, then the nonce in what was signed.
func (r Report) Verify(roots []string, nonce [32]byte, now time.Time) (GPU, error) {
	leaf, gpu, err := verifyChain(r.Certificate, roots, now)
	if err != nil {
		return GPU{}, fmt.Errorf("%w: %w", ErrChain, err)
	}
	signed, err := verifySignature(r.Evidence, leaf)
	var answer measurements
	if err == nil {
		answer, err = parseMeasurements(signed)
	}
	if err != nil {
		return GPU{}, fmt.Errorf("%w: %w", ErrSignature, err)
	}
	gpu.Driver = answer.driver
	if answer.nonce != nonce {
		return GPU{}, fmt.Errorf("%w: %s signed %x, and this evidence's is %x", ErrNonce, gpu, answer.nonce, nonce)
	}
	return gpu, nil
}

func (g GPU) String() string {
	if g.Driver == "" {
		return "a " + g.Chip
	}
	return "a " + g.Chip + " with driver " + g.Driver
}

func fingerprint(der []byte) string {
	sum := sha256.Sum256(der)
	return hex.EncodeToString(sum[:])
}

// gpuName is the device's own. A GH100's authority also certifies NVSwitches, whose names begin with LS_10.
var gpuName = regexp.MustCompile(`^(G[A-Z]\d\d[0-9A-Z]) `)

func verifyChain(text []byte, roots []string, now time.Time) (leaf *x509.Certificate, gpu GPU, err error) {
	chain, err := parseChain(text)
	if err != nil {
		return nil, gpu, err
	}
	leaf, device, root := chain[0], chain[1], chain[chainLength-1]
	gpu = GPU{Key: fingerprint(device.RawSubjectPublicKeyInfo), Serial: device.Subject.SerialNumber, Root: fingerprint(root.Raw)}
	if !slices.Contains(roots, gpu.Root) {
		return nil, gpu, fmt.Errorf("it ends at the root sha256:%s, which is not trusted; a policy's gpuRoots names other roots than NVIDIA's", gpu.Root)
	}

	options := x509.VerifyOptions{
		Roots: x509.NewCertPool(), Intermediates: x509.NewCertPool(), CurrentTime: now, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageAny},
	}
	options.Roots.AddCert(root)
	for _, c := range chain[1 : chainLength-1] {
		options.Intermediates.AddCert(c)
	}
	paths, err := leaf.Verify(options)
	if err != nil {
		return nil, gpu, fmt.Errorf("%.200s", err.Error()) // it may quote a name
	}
	// Or a certificate that has no part in the path could stand in the device's place.
	if !slices.ContainsFunc(paths, func(path []*x509.Certificate) bool { return slices.EqualFunc(path, chain, (*x509.Certificate).Equal) }) {
		return nil, gpu, errors.New("its certificates do not each sign the one before")
	}
	name := gpuName.FindStringSubmatch(device.Subject.CommonName)
	if name == nil {
		return nil, gpu, fmt.Errorf("it is of %.64q, which is no GPU", device.Subject.CommonName)
	}
	gpu.Chip = name[1]
	return leaf, gpu, nil
}

func parseChain(text []byte) ([]*x509.Certificate, error) {
	if len(text) > maxChain {
		return nil, fmt.Errorf("it is larger than the %d KiB allowed", maxChain>>10)
	}
	var chain []*x509.Certificate
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		c, err := x509.ParseCertificate(block.Bytes)
		if err != nil {
			return nil, fmt.Errorf("certificate %d cannot be read: %.200s", len(chain)+1, err.Error())
		}
		chain = append(chain, c)
	}
	if len(chain) != chainLength {
		return nil, fmt.Errorf("it has %d certificates, and a GPU's has %d, the root last", len(chain), chainLength)
	}
	return chain, nil
}

// verifySignature returns the bytes that were signed.
func verifySignature(evidence []byte, leaf *x509.Certificate) ([]byte, error) {
	key, ok := leaf.PublicKey.(*ecdsa.PublicKey)
	if !ok || key.Curve != elliptic.P384() {
		return nil, errors.New("its key is not ECDSA P-384")
	}
	if len(evidence) <= signatureSize || len(evidence) > maxEvidence {
		return nil, fmt.Errorf("the report has %d bytes, and one has from %d to %d", len(evidence), signatureSize+1, maxEvidence)
	}
	signed, signature := evidence[:len(evidence)-signatureSize], evidence[len(evidence)-signatureSize:]
	digest := sha512.Sum384(signed)
	r, s := new(big.Int).SetBytes(signature[:signatureSize/2]), new(big.Int).SetBytes(signature[signatureSize/2:])
	if !ecdsa.Verify(key, digest[:], r, s) {
		return nil, errors.New("the chain's key did not sign these bytes: the report was changed, or is another GPU's")
	}
	return signed, nil
}
