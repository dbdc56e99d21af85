package oci

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"os"
	"time"

	"github.com/spf13/pflag"
)

const defaultTimeout = 20 * time.Second

// Options say how registries are reached. Credentials are Docker's.
type Options struct {
	PlainHTTP   bool
	InsecureTLS bool
	CAFile      string
	Timeout     time.Duration
}

// Register adds the options to a command's flags.
func (o *Options) Register(flags *pflag.FlagSet) {
	flags.BoolVar(&o.PlainHTTP, "plain-http", false, "allow a registry without TLS (loopback always may)")
	flags.BoolVar(&o.InsecureTLS, "insecure-tls", false, "do not check the registry's certificate")
	flags.StringVar(&o.CAFile, "registry-ca", "", "also trust the registry CA in this PEM `FILE`")
	flags.DurationVar(&o.Timeout, "registry-timeout", defaultTimeout, "give up on a silent registry")
	// NVIDIA/aicr's "evidence verify" spells two of them differently.
	for alias, target := range map[string]*bool{"registry-plain-http": &o.PlainHTTP, "registry-insecure-tls": &o.InsecureTLS} {
		flags.BoolVar(target, alias, false, "")
		flags.Lookup(alias).Hidden = true
	}
}

// TLSConfig is for other clients that must trust what ours does.
func (o Options) TLSConfig() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12, InsecureSkipVerify: o.InsecureTLS}
	if o.CAFile != "" {
		pem, err := os.ReadFile(o.CAFile)
		if err != nil {
			return nil, fmt.Errorf("reading the registry's CA: %w", err)
		}
		if config.RootCAs, err = x509.SystemCertPool(); err != nil {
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
		stall = defaultTimeout
	}
	return &retrier{stall: stall, plainHTTP: o.PlainHTTP, next: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		TLSClientConfig:     config,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: 16,
		IdleConnTimeout:     30 * time.Second,
	}}, nil
}
