package intercept_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"time"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/intercept"
)

func Example() {
	mapErrors := intercept.OnError(func(_ context.Context, _ mcproc.Call, err error) error {
		if errors.Is(err, sql.ErrNoRows) {
			return mcproc.NewError(mcproc.CodeNotFound, "")
		}
		return err
	})
	byProcedure := func(_ context.Context, call mcproc.Call) string { return call.Name }
	find := func(context.Context, struct{}) (string, error) { return "", sql.ErrNoRows }

	router := mcproc.Group(mcproc.Router{"find": mcproc.NewProcedure(find)}, mcproc.Use(
		intercept.Log(slog.New(slog.DiscardHandler)), // first, so that it sees what the others do
		intercept.RateLimit(1, time.Hour, byProcedure),
		intercept.Timeout(30*time.Second),
		mapErrors,
	))

	endpoints, err := mcproc.Endpoints(context.Background(), router)
	if err != nil {
		log.Fatal(err)
	}
	for range 2 {
		err := endpoints[0].Invoke(context.Background(), mcproc.Call{Name: "find"})
		fmt.Println(endpoints[0].PublicError(err).Code)
	}
	// Output:
	// NOT_FOUND
	// TOO_MANY_REQUESTS
}
