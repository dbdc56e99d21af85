package command

import (
	"errors"
	"os"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/sign"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// SignFlags adds the flags that say how to sign.
func SignFlags(flags *pflag.FlagSet, o *sign.Options) {
	flags.StringVar(&o.Key, "key", "", "sign with this cosign `KEY`: a file, env://NAME or a KMS URI")
	flags.StringVar(&o.IdentityToken, "identity-token", "", "OIDC `TOKEN` for keyless signing, or its file")
	flags.BoolVar(&o.AsCluster, "sign-as-cluster", false, "sign keylessly with the pod's service account token")
	flags.BoolVar(&o.DeviceFlow, "oidc-device-flow", false, "log in with a code, not a local browser")
	flags.BoolVarP(&o.Yes, "yes", "y", false, "agree that your identity enters a public log")
	flags.StringVar(&o.SigningConfig, "signing-config", "", "the servers of a private Sigstore, a JSON `FILE`")
	flags.StringVar(&o.TrustedRoot, "trusted-root", "", "the trusted root of a private Sigstore, a JSON `FILE`")
	// NVIDIA/aicr's spellings.
	flags.StringVar(&o.Key, "signing-key", "", "")
	flags.BoolVar(&o.Yes, "assume-yes", false, "")
	flags.Lookup("signing-key").Hidden = true
	flags.Lookup("assume-yes").Hidden = true
}

// WithEnvironment adds what the variables that stand for signing flags say.
func WithEnvironment(o sign.Options) sign.Options {
	o.Yes = o.Yes || isOn("AICR_ASSUME_YES")
	// Unlike its flag, the variable gives way to a key.
	o.DeviceFlow = o.DeviceFlow || o.Key == "" && !o.AsCluster && isOn("AICR_OIDC_DEVICE_FLOW")
	return o
}

func isOn(variable string) bool {
	on, _ := strconv.ParseBool(os.Getenv(variable)) // anything else is off
	return on
}

// RegistryFlags adds the flags that say how registries are reached.
func RegistryFlags(flags *pflag.FlagSet, o *oci.Options) {
	flags.BoolVar(&o.PlainHTTP, "plain-http", false, "allow a registry without TLS (loopback always may)")
	flags.BoolVar(&o.InsecureTLS, "insecure-tls", false, "do not check the registry's certificate")
	flags.StringVar(&o.CAFile, "registry-ca", "", "also trust the registry CA in this PEM `FILE`")
	flags.DurationVar(&o.Timeout, "registry-timeout", oci.DefaultTimeout, "give up on a silent registry")
	// NVIDIA/aicr's "evidence verify" spells two of them differently.
	for alias, target := range map[string]*bool{"registry-plain-http": &o.PlainHTTP, "registry-insecure-tls": &o.InsecureTLS} {
		flags.BoolVar(target, alias, false, "")
		flags.Lookup(alias).Hidden = true
	}
}

// ProfileFlag adds --profile.
func ProfileFlag(flags *pflag.FlagSet, chosen **recipe.Profile) {
	flags.Func("profile", "give the recipe's profile a value, as `NAME=VALUE`", func(text string) error {
		choice, err := recipe.ParseProfile(text)
		if err == nil && *chosen != nil && **chosen != *choice {
			return errors.New("a recipe has one profile, with one value; give --profile once")
		}
		*chosen = choice
		return err
	})
}

// ErrProfileAlone is for a --profile that nothing would read.
var ErrProfileAlone = errors.New("--profile gives a value to the recipe that -r names; add -r, or leave out --profile")
