package main

import (
	"cmp"
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"net/http"
	"net/url"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
)

const (
	audience     = "sigstore"
	defaultEmail = "dev@example.com"
)

type document = map[string]any

// addIssuer serves an OIDC issuer that asks for no password. It offers the
// browser flow, the device flow and GitHub Actions' token endpoint.
func addIssuer(mux *http.ServeMux, issuer string) error {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return err
	}
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.RS256, Key: key}, nil)
	if err != nil {
		return err
	}
	token := func(r *http.Request) (string, error) {
		email := cmp.Or(r.FormValue("email"), defaultEmail)
		return jwt.Signed(signer).Claims(document{
			"iss": issuer, "aud": cmp.Or(r.FormValue("audience"), audience), "sub": email, "email": email, "email_verified": true,
			"iat": time.Now().Unix(), "exp": time.Now().Add(time.Hour).Unix(), "nonce": r.FormValue("code"),
		}).Serialize()
	}

	mux.Handle("/oidc/.well-known/openid-configuration", fixed(document{
		"issuer": issuer, "jwks_uri": issuer + "/keys", "authorization_endpoint": issuer + "/auth",
		"token_endpoint": issuer + "/token", "device_authorization_endpoint": issuer + "/device",
		"id_token_signing_alg_values_supported": []string{"RS256"}, "code_challenge_methods_supported": []string{"S256"},
	}))
	mux.Handle("/oidc/keys", fixed(document{"keys": []jose.JSONWebKey{{Key: key.Public(), Algorithm: "RS256", Use: "sig"}}}))
	mux.Handle("/oidc/device", fixed(document{
		"device_code": "device", "user_code": "TEST-CODE", "verification_uri": issuer + "/auth", "interval": 1, "expires_in": 600,
	}))
	// The code is the client's nonce, so that the issuer keeps no state.
	mux.HandleFunc("/oidc/auth", func(w http.ResponseWriter, r *http.Request) {
		answer := url.Values{"code": {r.FormValue("nonce")}, "state": {r.FormValue("state")}}
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?"+answer.Encode(), http.StatusFound)
	})
	mux.Handle("/oidc/token", endpoint(func(r *http.Request) (document, error) {
		signed, err := token(r)
		return document{"id_token": signed, "access_token": "unused", "token_type": "Bearer"}, err
	}))
	mux.Handle("/oidc/actions", endpoint(func(r *http.Request) (document, error) {
		signed, err := token(r)
		return document{"value": signed}, err
	}))
	return nil
}

type endpoint func(*http.Request) (document, error)

func fixed(d document) endpoint { return func(*http.Request) (document, error) { return d, nil } }

func (e endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	d, err := e(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(d)
}
