package stress

import (
	"context"
	"fmt"
)

// A script is what one caller does. It returns nil if all went as it must.
type script func(context.Context, caller) error

// An action is one entry of the mix. It counts as one call, however many requests it takes.
type action struct {
	name string
	// weight is how often it is picked, on each of its surfaces.
	weight   int
	surfaces []surface
	do       script
	// lingers says that it leaves goroutines for the server to end later.
	lingers bool
}

var (
	everySurface = []surface{olderMCP, modernMCP, restAPI, rpcAPI}
	bothEras     = []surface{olderMCP, modernMCP}
	taskClients  = []surface{olderMCP, modernMCP, extendedMCP}
	sessionEra   = []surface{olderMCP}
)

// The weights keep the costly actions rare, so that a million calls take minutes.
var actions = []action{
	{name: "good", weight: 200, surfaces: everySurface, do: echo(ownEcho)},
	{name: "panic", weight: 15, surfaces: everySurface, do: panicking},
	{name: "oversized", weight: 5, surfaces: everySurface, do: oversized},
	{name: "slow reader", weight: 5, surfaces: everySurface, do: readSlowly},
	{name: "endless", weight: 5, surfaces: everySurface, do: leaveEndlessStream},
	{name: "cancelled", weight: 5, surfaces: everySurface, do: cancelled(ownEcho)},
	{name: "dropped", weight: 5, surfaces: everySurface, do: dropConnection},

	{name: "HTTP tool", weight: 25, surfaces: everySurface, do: echo(httpEcho)},
	{name: "HTTP tool, cancelled", weight: 2, surfaces: everySurface, do: cancelled(httpEcho)},
	{name: "gRPC tool", weight: 15, surfaces: everySurface, do: echo(grpcEcho)},
	{name: "gRPC tool, cancelled", weight: 2, surfaces: everySurface, do: cancelled(grpcEcho)},
	{name: "gRPC tool, endless", weight: 4, surfaces: bothEras, do: cutEndlessGRPCStream},
	{name: "remote gRPC tool", weight: 10, surfaces: everySurface, do: echo(remoteEcho)},
	{name: "remote gRPC tool, cancelled", weight: 2, surfaces: everySurface, do: cancelled(remoteEcho)},

	{name: "search and call", weight: 20, surfaces: bothEras, do: searchAndCall},
	{name: "hidden tool", weight: 5, surfaces: bothEras, do: callHiddenTool},

	{name: "stored task, quick", weight: 1, surfaces: taskClients, do: quickTask(storedTask)},
	{name: "stored task, long", weight: 1, surfaces: taskClients, do: longTask(storedTask)},
	{name: "stored task, cancelled", weight: 1, surfaces: taskClients, do: cancelledTask(storedTask)},
	{name: "memory task, quick", weight: 2, surfaces: taskClients, do: onOneReplica(quickTask(memoryTask))},
	{name: "memory task, long", weight: 2, surfaces: taskClients, do: onOneReplica(longTask(memoryTask))},
	{name: "memory task, cancelled", weight: 1, surfaces: taskClients, do: onOneReplica(cancelledTask(memoryTask))},

	{name: "session", weight: 8, surfaces: sessionEra, do: onOneReplica(useSession)},
	{name: "session, abandoned", weight: 6, surfaces: sessionEra, do: abandonSession, lingers: true},
}

// A kind is an action on one surface.
type kind struct {
	action
	surface surface
}

func allKinds() []kind {
	var kinds []kind
	for _, a := range actions {
		for _, s := range a.surfaces {
			kinds = append(kinds, kind{a, s})
		}
	}
	return kinds
}

func (k kind) String() string { return fmt.Sprintf("%q over %s", k.name, k.surface) }

func (k kind) try(ctx context.Context, c caller) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return k.do(ctx, c)
}
