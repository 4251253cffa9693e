package page

import (
	"context"
	"net/http"

	"github.com/gin-gonic/gin"
	"google.golang.org/grpc"
)

var (
	queries interface {
		GetAuthor(ctx context.Context, id int64) (Author, error)
	}
	ginEngine    *gin.Engine
	swaggerJSON  []byte
	grpcServer   *grpc.Server
	authenticate func(http.Handler) http.Handler
)

type Author struct{}
