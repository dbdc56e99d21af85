package sign

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"

	protobundle "github.com/sigstore/protobuf-specs/gen/pb-go/bundle/v1"
	common "github.com/sigstore/protobuf-specs/gen/pb-go/common/v1"
	"github.com/sigstore/protobuf-specs/gen/pb-go/dsse"
	rekor "github.com/sigstore/protobuf-specs/gen/pb-go/rekor/v1"
	"github.com/sigstore/sigstore-go/pkg/bundle"
	"github.com/sigstore/sigstore-go/pkg/verify"
	"google.golang.org/protobuf/encoding/protojson"
)

// In cosign's older form a signature is a layer under the tag sha256-HEX.sig or
// .att, and the rest is in that layer's annotations. It is recast as a Sigstore
// bundle here, so that both forms are held to the same checks.
const (
	annotationSignature   = "dev.cosignproject.cosign/signature"
	annotationCertificate = "dev.sigstore.cosign/certificate"
	annotationLogEntry    = "dev.sigstore.cosign/bundle"
	annotationTimestamp   = "dev.sigstore.cosign/rfc3161timestamp"

	// Only this version lets a log's promise stand without a proof of inclusion.
	promiseBundleType = "application/vnd.dev.sigstore.bundle+json;version=0.1"
)

// ParseSigLayer reads a layer of a .sig tag. The signature covers payload, and has no Statement.
func ParseSigLayer(payload []byte, annotations map[string]string) (*Signature, error) {
	raw, err := base64.StdEncoding.DecodeString(annotations[annotationSignature])
	if err != nil || len(raw) == 0 || len(payload) == 0 {
		return nil, errors.New("it holds no signature")
	}
	sum := sha256.Sum256(payload)
	b, err := recast(annotations, &protobundle.Bundle{Content: &protobundle.Bundle_MessageSignature{MessageSignature: &common.MessageSignature{
		MessageDigest: &common.HashOutput{Algorithm: common.HashAlgorithm_SHA2_256, Digest: sum[:]}, Signature: raw,
	}}})
	if err != nil {
		return nil, err
	}
	return (&Signature{entity: b, message: payload}).withSigner()
}

// ParseAttLayer reads a layer of an .att tag, which is a DSSE envelope.
func ParseAttLayer(data []byte, annotations map[string]string) (*Signature, error) {
	envelope := &dsse.Envelope{}
	if err := (protojson.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(data, envelope); err != nil {
		return nil, errors.New("it is no DSSE envelope")
	}
	b, err := recast(annotations, &protobundle.Bundle{Content: &protobundle.Bundle_DsseEnvelope{DsseEnvelope: envelope}})
	if err != nil {
		return nil, err
	}
	return fromEntity(b)
}

func (s *Signature) artifact() verify.ArtifactPolicyOption {
	if s.message == nil {
		return verify.WithoutArtifactUnsafe() // an envelope holds what it covers
	}
	return verify.WithArtifact(bytes.NewReader(s.message))
}

// recast leaves out the chain that the annotations bring: only a trusted root's counts.
func recast(annotations map[string]string, b *protobundle.Bundle) (*bundle.Bundle, error) {
	material := &protobundle.VerificationMaterial{Content: &protobundle.VerificationMaterial_PublicKey{PublicKey: &common.PublicKeyIdentifier{}}}
	b.MediaType, b.VerificationMaterial = promiseBundleType, material
	certificate, _ := pem.Decode([]byte(annotations[annotationCertificate]))
	if certificate == nil {
		return bundle.NewBundle(b) // a key's signature needs no witness
	}
	material.Content = &protobundle.VerificationMaterial_X509CertificateChain{
		X509CertificateChain: &common.X509CertificateChain{Certificates: []*common.X509Certificate{{RawBytes: certificate.Bytes}}},
	}
	if text := annotations[annotationLogEntry]; text != "" {
		entry, err := logEntry(text)
		if err != nil {
			return nil, fmt.Errorf("its log entry is unreadable: %w", err)
		}
		material.TlogEntries = []*rekor.TransparencyLogEntry{entry}
	}
	if text := annotations[annotationTimestamp]; text != "" {
		var stamp struct{ SignedRFC3161Timestamp []byte }
		if err := json.Unmarshal([]byte(text), &stamp); err != nil {
			return nil, fmt.Errorf("its timestamp is unreadable: %w", err)
		}
		material.TimestampVerificationData = &protobundle.TimestampVerificationData{
			Rfc3161Timestamps: []*common.RFC3161SignedTimestamp{{SignedTimestamp: stamp.SignedRFC3161Timestamp}},
		}
	}
	return bundle.NewBundle(b)
}

func logEntry(text string) (*rekor.TransparencyLogEntry, error) {
	var promise struct {
		SignedEntryTimestamp []byte
		Payload              struct {
			Body                     []byte
			IntegratedTime, LogIndex int64
			LogID                    string
		}
	}
	if err := json.Unmarshal([]byte(text), &promise); err != nil {
		return nil, err
	}
	p := promise.Payload
	var body struct{ Kind, APIVersion string }
	if err := json.Unmarshal(p.Body, &body); err != nil {
		return nil, err
	}
	log, err := hex.DecodeString(p.LogID)
	return &rekor.TransparencyLogEntry{
		LogIndex: p.LogIndex, LogId: &common.LogId{KeyId: log}, IntegratedTime: p.IntegratedTime,
		KindVersion: &rekor.KindVersion{Kind: body.Kind, Version: body.APIVersion}, CanonicalizedBody: p.Body,
		InclusionPromise: &rekor.InclusionPromise{SignedEntryTimestamp: promise.SignedEntryTimestamp},
	}, err
}
