// Rekor1 serves Rekor v1's own handlers for tests. The stock program opens a
// port on every interface, and wants Trillian's two servers and MySQL. It cannot
// share a program with the timestamp authority: both define the same flags.
package main

import (
	"context"
	"flag"
	"log"
	"net"
	"net/http"
	"time"

	"github.com/go-openapi/loads"
	"github.com/google/trillian"
	"github.com/google/trillian/extension"
	trillianlog "github.com/google/trillian/log"
	"github.com/google/trillian/quota"
	"github.com/google/trillian/server"
	"github.com/google/trillian/server/admin"
	"github.com/google/trillian/storage/memory"
	"github.com/google/trillian/util/clock"
	"github.com/sigstore/rekor/pkg/api"
	"github.com/sigstore/rekor/pkg/generated/restapi"
	"github.com/sigstore/rekor/pkg/generated/restapi/operations"
	_ "github.com/sigstore/rekor/pkg/types/dsse/v0.0.1"
	"github.com/spf13/viper"
	"google.golang.org/grpc"
)

func main() {
	listen := flag.String("listen", "127.0.0.1:3001", "the address to serve")
	key := flag.String("key", "rekor-v1.key", "the log's private key")
	flag.Parse()
	log.Fatal(run(*listen, *key))
}

func run(address, key string) error {
	port, err := startTrillian()
	if err != nil {
		return err
	}
	viper.Set("trillian_log_server.address", "127.0.0.1")
	viper.Set("trillian_log_server.port", port)
	viper.Set("rekor_server.signer", key)
	viper.Set("rekor_server.hostname", "127.0.0.1")
	viper.Set("enabled_api_endpoints", []string{"getLogInfo", "getPublicKey", "createLogEntry", "getLogEntryByIndex", "getLogEntryByUUID"})
	spec, err := loads.Embedded(restapi.SwaggerJSON, restapi.FlatSwaggerJSON)
	if err != nil {
		return err
	}
	const newTree = 0
	api.ConfigureAPI(newTree)
	rekor := restapi.NewServer(operations.NewRekorServerAPI(spec))
	rekor.ConfigureAPI()
	return http.ListenAndServe(address, rekor.GetHandler())
}

// startTrillian runs the Merkle tree under Rekor v1, in memory in place of MySQL.
func startTrillian() (port int, err error) {
	trees := memory.NewTreeStorage()
	registry := extension.Registry{
		AdminStorage: memory.NewAdminStorage(trees), LogStorage: memory.NewLogStorage(trees, nil), QuotaManager: quota.Noop(),
	}
	rpc := grpc.NewServer()
	trillian.RegisterTrillianAdminServer(rpc, admin.New(registry, nil))
	trillian.RegisterTrillianLogServer(rpc, server.NewTrillianLogRPCServer(registry, clock.System))
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return 0, err
	}
	go func() { _ = rpc.Serve(listener) }() // Rekor reports a tree that is gone

	work := trillianlog.OperationInfo{Registry: registry, BatchSize: 50, NumWorkers: 1, RunInterval: 100 * time.Millisecond, TimeSource: clock.System}
	sequencer := trillianlog.NewOperationManager(work, trillianlog.NewSequencerManager(registry, 0))
	go sequencer.OperationLoop(context.Background())
	return listener.Addr().(*net.TCPAddr).Port, nil
}
