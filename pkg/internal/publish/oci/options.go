package oci

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"time"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/textfile"
)

// DefaultTimeout is how long a registry may be silent, unless Options say otherwise.
const DefaultTimeout = 20 * time.Second

// Options say how registries are reached. Credentials are Docker's and Podman's.
type Options struct {
	PlainHTTP   bool
	InsecureTLS bool
	CAFile      string
	Timeout     time.Duration
}

// TLSConfig is for other clients that must trust what ours does.
func (o Options) TLSConfig() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12, InsecureSkipVerify: o.InsecureTLS}
	if o.CAFile != "" {
		pem, err := textfile.Read(o.CAFile)
		if err != nil {
			return nil, fmt.Errorf("reading the registry's CA: %w", err)
		}
		config.RootCAs, err = x509.SystemCertPool()
		if err != nil {
			return nil, fmt.Errorf("reading the system's CAs: %w", err)
		}
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("%s holds no PEM certificate: give --registry-ca the CA's certificate", o.CAFile)
		}
	}
	return config, nil
}

func (o Options) transport() (*retrier, error) {
	config, err := o.TLSConfig()
	if err != nil {
		return nil, err
	}
	stall := o.Timeout
	if stall <= 0 {
		stall = DefaultTimeout
	}
	return &retrier{stall: stall, plainHTTP: o.PlainHTTP, next: &http.Transport{
		Proxy:                  http.ProxyFromEnvironment,
		OnProxyConnectResponse: checkTunnel,
		TLSClientConfig:        config,
		ForceAttemptHTTP2:      true,
		MaxIdleConnsPerHost:    16,
		IdleConnTimeout:        30 * time.Second,
	}}, nil
}
