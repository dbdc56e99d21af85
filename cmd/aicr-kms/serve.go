package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/sigstore/sigstore/pkg/signature/kms"
	_ "github.com/sigstore/sigstore/pkg/signature/kms/aws"
	_ "github.com/sigstore/sigstore/pkg/signature/kms/azure"
	"github.com/sigstore/sigstore/pkg/signature/kms/cliplugin/common"
	"github.com/sigstore/sigstore/pkg/signature/kms/cliplugin/encoding"
	"github.com/sigstore/sigstore/pkg/signature/kms/cliplugin/handler"
	_ "github.com/sigstore/sigstore/pkg/signature/kms/gcp"
	_ "github.com/sigstore/sigstore/pkg/signature/kms/hashivault"
)

// schemes lists those of the providers that are linked in.
func schemes() []string {
	var names []string
	for _, prefix := range kms.SupportedProviders() {
		names = append(names, strings.TrimSuffix(prefix, "://"))
	}
	slices.Sort(names)
	return names
}

// serve answers one request. A failure is an answer too, which the caller shows.
func serve(scheme string, args []string) error {
	log.SetOutput(io.Discard) // Vault's provider narrates its search for a token
	err := answer(scheme, args)
	if err != nil {
		return handler.WriteErrorResponse(os.Stdout, err)
	}
	return nil
}

func answer(scheme string, args []string) error {
	// For any other scheme kms.Get would run the plugin of that name: this one.
	if !slices.Contains(schemes(), scheme) {
		return fmt.Errorf("aicr-kms has no provider %q, only %s", scheme, strings.Join(schemes(), ", "))
	}
	if args[1] != common.ProtocolVersion {
		return fmt.Errorf("aicr-kms speaks the plugin protocol %s, not %q: install a later release", common.ProtocolVersion, args[1])
	}
	request, err := handler.GetPluginArgs(args)
	if err != nil {
		return err
	}
	if request.InitOptions == nil || request.MethodArgs == nil {
		return fmt.Errorf("%w: it names no key or no method", handler.ErrorPluginArgsParse)
	}
	ctx, key := context.Background(), request.InitOptions
	if key.CtxDeadline != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, *key.CtxDeadline)
		defer cancel()
	}
	provider, err := kms.Get(ctx, scheme+"://"+key.KeyResourceID, key.HashFunc, encoding.UnpackRPCOptions(key.RPCOptions)...)
	if err != nil {
		return err
	}
	_, err = handler.Dispatch(os.Stdout, os.Stdin, request, provider)
	return err
}
