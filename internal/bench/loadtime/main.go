// Loadtime prints the seconds that Load takes for each procedure, in a process that has
// just started. The bench builds it against the checkout and against the first release.
package main

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/internal/bench/distinct"
)

func main() {
	const procedures = 200
	registrar := mcproc.NewRegistrar(distinct.Router(procedures), nil)
	start := time.Now()
	if err := registrar.Load(context.Background()); err != nil {
		log.Fatal(err)
	}
	fmt.Println(time.Since(start).Seconds() / procedures)
}
