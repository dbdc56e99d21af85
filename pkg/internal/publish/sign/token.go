package sign

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/sigstore/sigstore/pkg/oauthflow"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/textfile"
)

const (
	oidcClient   = "sigstore"
	tokenTimeout = 30 * time.Second
)

// tokenSource gets an OIDC identity token. Tokens live for minutes, so it is
// called just before signing. issuer is the signing configuration's, or "".
type tokenSource func(ctx context.Context, issuer string) (string, error)

// findTokenSource picks the first way that is open to get a token. login says
// that it needs an issuer to log in to.
func findTokenSource(o Options, console Console) (source tokenSource, login bool, err error) {
	if o.AsCluster {
		_, err := readClusterToken(o.IdentityToken)
		return func(context.Context, string) (string, error) { return readClusterToken(o.IdentityToken) }, false, err
	}
	given := cmp.Or(o.IdentityToken, os.Getenv("COSIGN_IDENTITY_TOKEN"), os.Getenv("SIGSTORE_ID_TOKEN"))
	if given != "" {
		_, err := readToken(given)
		return func(context.Context, string) (string, error) { return readToken(given) }, false, err
	}
	endpoint, bearer := os.Getenv("ACTIONS_ID_TOKEN_REQUEST_URL"), os.Getenv("ACTIONS_ID_TOKEN_REQUEST_TOKEN")
	switch {
	case endpoint != "" && bearer != "":
		return func(ctx context.Context, _ string) (string, error) { return actionsToken(ctx, endpoint, bearer) }, false, nil
	case o.DeviceFlow:
		return func(ctx context.Context, issuer string) (string, error) {
			getter := oauthflow.NewDeviceFlowTokenGetterForIssuer(issuer)
			getter.MessagePrinter = func(s string) { fmt.Fprintln(console.Out, s) }
			return logIn(ctx, issuer, getter)
		}, true, nil
	case console.Interactive():
		return func(ctx context.Context, issuer string) (string, error) {
			page := oauthflow.DefaultIDTokenGetter.HTMLPage
			return logIn(ctx, issuer, &oauthflow.InteractiveIDTokenGetter{HTMLPage: page, Input: console.In, Output: console.Out})
		}, true, nil
	case os.Getenv("GITHUB_ACTIONS") == "true":
		return nil, false, errors.New("keyless signing needs an identity token: give the job the permission \"id-token: write\"")
	}
	return nil, false, errors.New("keyless signing needs an identity token, and there is no terminal to log in from: " +
		"pass --identity-token or --oidc-device-flow, sign with --key, or pass --no-sign and sign later with \"aicr evidence sign\"")
}

// readToken takes a token, or the name of a file that holds one. Its errors
// quote neither, since a mistyped token is still a secret.
func readToken(given string) (string, error) {
	data, err := textfile.Read(given)
	if err == nil {
		given = string(data)
	}
	token := strings.TrimSpace(given)
	var claims struct {
		Expires float64 `json:"exp"`
	}
	parts := strings.Split(token, ".")
	var payload []byte
	if len(parts) == 3 {
		payload, _ = base64.RawURLEncoding.DecodeString(parts[1]) // what does not decode is not JSON either
	}
	if json.Unmarshal(payload, &claims) != nil {
		return "", errors.New("the identity token is neither a JWT nor the name of a file that holds one")
	}
	expiry := time.Unix(int64(claims.Expires), 0)
	if claims.Expires != 0 && time.Now().After(expiry) {
		return "", fmt.Errorf("the identity token expired at %s: get a new one", expiry.UTC().Format(time.RFC3339))
	}
	return token, nil
}

func actionsToken(ctx context.Context, endpoint, bearer string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, tokenTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, endpoint, nil)
	if err != nil {
		return "", errors.New("ACTIONS_ID_TOKEN_REQUEST_URL is not a URL")
	}
	query := req.URL.Query()
	query.Set("audience", oidcClient)
	req.URL.RawQuery = query.Encode()
	req.Header.Set("Authorization", "Bearer "+bearer)
	resp, err := http.DefaultClient.Do(req)
	if e, ok := errors.AsType[*url.Error](err); ok {
		return "", fmt.Errorf("asking GitHub Actions for an identity token: %w", e.Err)
	}
	defer resp.Body.Close()
	var answer struct {
		Value string `json:"value"`
	}
	if json.NewDecoder(io.LimitReader(resp.Body, 1<<20)).Decode(&answer) != nil || answer.Value == "" {
		return "", fmt.Errorf("no identity token came from GitHub Actions (HTTP %d): give the job the permission \"id-token: write\"", resp.StatusCode)
	}
	return answer.Value, nil
}

func logIn(ctx context.Context, issuer string, getter oauthflow.TokenGetter) (string, error) {
	token, err := interruptible(ctx, func() (*oauthflow.OIDCIDToken, error) {
		return oauthflow.OIDConnect(issuer, oidcClient, "", "", getter)
	})
	if err != nil {
		return "", fmt.Errorf("logging in at %s: %w", issuer, err)
	}
	return token.RawString, nil
}
