package main

import (
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/aicr-toolkit/aicr/tools/testbed"
)

// wait counts what a minute of waiting reads of a quiet cluster, in which one node stays sick.
func (b *bench) wait() ([]figure, error) {
	if err := b.grow(250); err != nil {
		return nil, err
	}
	_, err := b.cluster.Kubectl("patch", "node", testbed.GPUNode(0), "--subresource=status", "-p", `{"status": {"allocatable": {"nvidia.com/gpu": "7"}}}`)
	if err != nil {
		return nil, err
	}
	once, err := b.bytesRead("aicr snapshot -r " + recipeName + " -o snapshot-250.yaml")
	if err != nil {
		return nil, err
	}
	waiting, err := b.bytesRead(validate + "--read-only --wait 60s --fail-on-error=false")
	r := float64(waiting) / float64(once)
	return []figure{{"bytes read by --wait 60s / by a snapshot", mB.format(waiting), mB.format(once), fmt.Sprintf("%.2f", r), "2", r <= 2}}, err
}

// bytesRead runs a command through a relay, which counts what the API server sends, TLS included.
func (b *bench) bytesRead(line string) (int64, error) {
	relay, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	defer relay.Close()
	config, err := clientcmd.LoadFromFile(b.cluster.Kubeconfig)
	if err != nil {
		return 0, err
	}
	for _, cluster := range config.Clusters {
		cluster.Server = "https://" + relay.Addr().String()
	}
	if err := clientcmd.WriteToFile(*config, b.path("relayed")); err != nil {
		return 0, err
	}

	var read atomic.Int64
	var open sync.WaitGroup
	open.Go(func() {
		for client, err := relay.Accept(); err == nil; client, err = relay.Accept() {
			open.Go(func() { read.Add(pass(client, strings.TrimPrefix(b.cluster.Config.Host, "https://"))) })
		}
	})
	_, err = b.command(line + " --kubeconfig relayed")
	relay.Close()
	open.Wait()
	return read.Load(), err
}

// pass returns how many bytes the server sent before either side hung up.
func pass(client net.Conn, address string) int64 {
	defer client.Close()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return 0 // the command fails
	}
	go func() {
		_, _ = io.Copy(server, client)
		server.Close()
	}()
	sent, _ := io.Copy(client, server)
	return sent
}
