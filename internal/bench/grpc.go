package main

import (
	"context"
	"log"

	"google.golang.org/grpc"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/fromgrpc"
	"github.com/mcproc/mcproc/internal/bench/searchpb"
)

//go:generate go run -C ../../examples ./grpc/protogen ../internal/bench/searchpb/search.proto

// importedGRPC compares a native procedure with a gRPC method that takes and
// returns the same JSON. All of gRPC's own work counts as the import's cost.
func importedGRPC(rounds int) {
	service := newCatalog()
	server := grpc.NewServer()
	defer server.Stop()
	searchpb.RegisterCatalogServer(server, service)

	const tool = "Catalog_Search"
	procedure := mcproc.Router{tool: mcproc.NewProcedure(search, mcproc.Meta{Description: description})}
	method := mcproc.Router{tool: fromgrpc.Unary(service.Search, nil)}

	for _, revision := range []string{legacy, modern} {
		m := searchCall(revision)
		m.tool = tool

		native := sending("native", serving(procedure), m)
		byServer := sending("fromgrpc.Server", serving(fromgrpc.Server(server, nil)), m)
		byUnary := sending("fromgrpc.Unary", serving(method), m)
		race("A call of a gRPC method, "+revision, rounds, native, byServer, byUnary)
		atMost(2, byServer, native)
		atMost(1.3, byUnary, native)
	}
}

// catalog is search, as a gRPC service. It too returns rows that were made beforehand.
type catalog struct {
	searchpb.UnimplementedCatalogServer
	table *searchpb.Table
}

func newCatalog() *catalog {
	table := new(searchpb.Table)
	for _, r := range twentyRows.Rows {
		table.Rows = append(table.Rows, &searchpb.Row{Id: int32(r.ID), Name: r.Name, Score: r.Score, Active: r.Active})
	}
	return &catalog{table: table}
}

func (c *catalog) Search(_ context.Context, in *searchpb.Query) (*searchpb.Table, error) {
	if in.GetText() == "" {
		log.Fatal("the method did not get the query")
	}
	return c.table, nil
}
