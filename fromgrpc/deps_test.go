package fromgrpc_test

import (
	_ "connectrpc.com/connect"
	_ "connectrpc.com/connect/v2"
	_ "google.golang.org/genproto/googleapis/rpc/errdetails"
	_ "google.golang.org/grpc"

	_ "github.com/mcproc/mcproc/mcproctest"
)
