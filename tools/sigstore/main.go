// Sigstore serves Fulcio, a timestamp authority and an OIDC issuer for tests,
// on one address. The stock Fulcio and timestamp programs open ports on every
// interface and call NTP servers; their handlers alone do neither.
//
// In the current folder it writes rekor.key and rekor-v1.key, for the two Rekors
// that are started afterwards; trusted-root.json, which names them all;
// signing-config.json, with Rekor v2; and signing-config-v1.json, with Rekor v1.
package main

import (
	"context"
	"crypto/x509"
	"encoding/json"
	"flag"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"github.com/sigstore/fulcio/pkg/ca/ephemeralca"
	"github.com/sigstore/fulcio/pkg/config"
	fulciopb "github.com/sigstore/fulcio/pkg/generated/protobuf"
	fulcio "github.com/sigstore/fulcio/pkg/server"
	common "github.com/sigstore/protobuf-specs/gen/pb-go/common/v1"
	"github.com/sigstore/sigstore/pkg/cryptoutils"
	"github.com/sigstore/sigstore/pkg/signature"
	tsa "github.com/sigstore/timestamp-authority/v2/pkg/server"
	"github.com/spf13/viper"
	"google.golang.org/grpc/metadata"
)

const timestampPath = "/api/v1/timestamp"

func main() {
	listen := flag.String("listen", "127.0.0.1:5555", "the address to serve")
	rekor := flag.String("rekor", "http://127.0.0.1:3000", "the URL that Rekor v2 will have")
	rekorV1 := flag.String("rekor-v1", "http://127.0.0.1:3001", "the URL that Rekor v1 will have")
	cluster := flag.String("cluster", "", "the URL of an API server whose service accounts Fulcio also certifies")
	clusterCA := flag.String("cluster-ca", "", "the authority of that server's certificate, as PEM text")
	flag.Parse()
	var clusters []config.OIDCIssuer
	if *cluster != "" {
		clusters = append(clusters, config.OIDCIssuer{IssuerURL: *cluster, CACert: *clusterCA, Type: config.IssuerTypeKubernetes})
	}
	if err := run(*listen, *rekor, *rekorV1, clusters); err != nil {
		log.Fatal(err)
	}
}

func run(address, rekorURL, rekorV1URL string, clusters []config.OIDCIssuer) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	s := services{base: "http://" + address, issuer: "http://" + address + "/oidc", rekor: rekorURL, rekorV1: rekorV1URL}
	mux := http.NewServeMux()
	// Fulcio reads the issuer's keys as it starts, so serving comes first.
	stopped := make(chan error)
	go func() { stopped <- http.Serve(listener, mux) }()
	if err := addIssuer(mux, s.issuer); err != nil {
		return err
	}
	if s.fulcioRoot, err = addFulcio(mux, append(clusters, config.OIDCIssuer{IssuerURL: s.issuer, Type: config.IssuerTypeEmail})); err != nil {
		return err
	}
	if s.timestampChain, err = addTimestampAuthority(mux); err != nil {
		return err
	}
	if err := s.writeFiles(); err != nil {
		return err
	}
	mux.HandleFunc("/ready", func(http.ResponseWriter, *http.Request) {})
	return <-stopped
}

func addFulcio(mux *http.ServeMux, issuers []config.OIDCIssuer) (*x509.Certificate, error) {
	byURL := map[string]config.OIDCIssuer{}
	for _, issuer := range issuers {
		issuer.ClientID = audience
		byURL[issuer.IssuerURL] = issuer
	}
	text, err := json.Marshal(document{"OIDCIssuers": byURL})
	if err != nil {
		return nil, err
	}
	settings, err := config.Read(text)
	if err != nil {
		return nil, err
	}
	ca, err := ephemeralca.NewEphemeralCA()
	if err != nil {
		return nil, err
	}
	algorithms, err := signature.NewAlgorithmRegistryConfig([]common.PublicKeyDetails{common.PublicKeyDetails_PKIX_ECDSA_P256_SHA_256})
	if err != nil {
		return nil, err
	}
	gateway := runtime.NewServeMux(runtime.WithMetadata(func(_ context.Context, r *http.Request) metadata.MD {
		return metadata.Pairs(fulcio.MetadataOIDCTokenKey, strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
	}))
	mux.HandleFunc("/api/v2/", func(w http.ResponseWriter, r *http.Request) {
		gateway.ServeHTTP(w, r.WithContext(config.With(r.Context(), settings)))
	})
	chain, _ := ca.GetSignerWithChain()
	server := fulcio.NewGRPCCAServer(nil, ca, algorithms, fulcio.NewIssuerPool(settings))
	return chain[0], fulciopb.RegisterCAHandlerServer(context.Background(), gateway, server)
}

// addTimestampAuthority returns the authority's certificates, leaf first.
func addTimestampAuthority(mux *http.ServeMux) ([]*x509.Certificate, error) {
	const sigstorePolicy = "1.3.6.1.4.1.57264.2"
	viper.Set("timestamp-signer", "memory")
	viper.Set("timestamp-signer-hash", "sha256")
	viper.Set("default-policy-oid", sigstorePolicy)
	viper.Set("accepted-policy-oids", []string{sigstorePolicy})
	handler := tsa.NewRestAPIServer("", 0, nil, false, 0, 0).GetHandler()
	mux.Handle(timestampPath, handler)

	response := httptest.NewRecorder()
	handler.ServeHTTP(response, httptest.NewRequest(http.MethodGet, timestampPath+"/certchain", nil))
	return cryptoutils.UnmarshalCertificatesFromPEM(response.Body.Bytes())
}
