package page

import (
	"context"
	"database/sql"
	"net/http"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/mcproc/mcproc"
)

var (
	ctx           context.Context
	pool          *pgxpool.Pool
	router        mcproc.Router
	httpServer    *http.Server
	emptyDatabase func(*testing.T) *sql.DB
)

type Account struct{ Scopes []string }

var accounts interface {
	Find(ctx context.Context, user string) (Account, error)
}

type queue interface {
	mcproc.TaskEngine
	Start(run func(context.Context, string) error)
	Stop()
}

var myqueue interface{ New(*sql.DB) queue }
