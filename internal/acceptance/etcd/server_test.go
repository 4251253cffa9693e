package etcd

import (
	"context"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/mcproc/mcproc/internal/acceptance/program"
)

// The server is older than the API package, as a remote service often is.
const version = "3.4.16"

// startEtcd starts a cluster of one member, and returns a connection to it.
func startEtcd(t *testing.T) *grpc.ClientConn {
	t.Helper()
	home := program.NewHome(t)
	etcd := home.Reach(filepath.Join(program.Install(t, "etcd", version), "etcd"))
	address := fmt.Sprint("127.0.0.1:", program.FreePort(t))
	clientURL := "http://" + address
	peerURL := fmt.Sprint("http://127.0.0.1:", program.FreePort(t))

	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() }) // it fails only if closed twice

	ready := func() error {
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
		defer cancel()
		_, err := etcdserverpb.NewKVClient(conn).Range(ctx, &etcdserverpb.RangeRequest{Key: []byte("ready")})
		return err
	}
	home.Start(ready, etcd,
		"--listen-client-urls", clientURL, "--advertise-client-urls", clientURL,
		"--listen-peer-urls", peerURL, "--initial-advertise-peer-urls", peerURL,
		"--initial-cluster", "default="+peerURL)
	return conn
}
