package sign

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
)

// clusterTokenFile is where cosign, too, looks for a pod's token.
const clusterTokenFile = "/var/run/sigstore/cosign/oidc-token"

// readClusterToken refuses a token for any other audience. The pod's usual one
// is for the API server, and whoever got it could act as the account there.
func readClusterToken(given string) (string, error) {
	const next = "project a serviceAccountToken with the audience " + oidcClient + " into the pod, as the Helm chart does"
	if _, err := os.Stat(clusterTokenFile); err != nil && given == "" {
		return "", fmt.Errorf("--sign-as-cluster: %w; %s", err, next)
	}
	token, err := readToken(cmp.Or(given, clusterTokenFile))
	if err != nil {
		return "", err
	}
	var claims struct {
		Audiences []string `json:"aud"`
	}
	payload, _ := base64.RawURLEncoding.DecodeString(strings.Split(token, ".")[1]) // readToken has decoded it
	if json.Unmarshal(payload, &claims) != nil || !slices.Equal(claims.Audiences, []string{oidcClient}) {
		return "", fmt.Errorf("--sign-as-cluster: the token is not for %s alone, so it was not sent; %s", oidcClient, next)
	}
	return token, nil
}
