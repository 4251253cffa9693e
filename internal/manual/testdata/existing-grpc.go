package page

import "google.golang.org/grpc"

var (
	grpcServer *grpc.Server
	token      string
)
