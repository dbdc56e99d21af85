// Aicr-kms lets aicr sign with keys in AWS, Google Cloud, Azure and Vault. It is
// Sigstore's own providers behind Sigstore's plugin protocol, and a module of
// its own so that no cloud's SDK enters aicr.
//
// The protocol leaves the scheme out of a request, so the program goes by the
// name that it was called under, such as sigstore-kms-hashivault.
package main

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/sigstore/sigstore/pkg/signature/kms/cliplugin"
)

// version is set by the release's build.
var version string

const usage = `aicr-kms is the plugins through which aicr uses keys in a KMS.

Usage:
  aicr-kms link [DIR]   give it the plugins' names, in DIR or else beside itself
  aicr-kms version

With those names on PATH, aicr's --key takes:
  awskms:///ARN, awskms:///alias/NAME
  azurekms://VAULT.vault.azure.net/KEY
  gcpkms://projects/P/locations/L/keyRings/R/cryptoKeys/K
  hashivault://KEY, openbao://KEY
`

func main() {
	err := run(os.Args)
	if err != nil {
		fmt.Fprintln(os.Stderr, "aicr-kms:", err)
		os.Exit(2)
	}
}

func run(args []string) error {
	name := strings.TrimSuffix(filepath.Base(args[0]), ".exe")
	scheme, isPlugin := strings.CutPrefix(name, cliplugin.PluginBinaryPrefix)
	switch {
	case len(args) == 1 || args[1] == "--help" || args[1] == "-h" || args[1] == "help":
		fmt.Print(usage)
		return nil
	case isPlugin:
		return serve(scheme, args)
	case args[1] == "link" && len(args) == 2:
		return link("")
	case args[1] == "link" && len(args) == 3 && !strings.HasPrefix(args[2], "-"):
		return link(args[2])
	case args[1] == "version":
		fmt.Println("aicr-kms", builtVersion())
		return nil
	}
	return fmt.Errorf("cannot do %q: see \"aicr-kms --help\"", strings.Join(args[1:], " "))
}

func builtVersion() string {
	info, ok := debug.ReadBuildInfo()
	if version == "" && ok {
		return info.Main.Version
	}
	return version
}
