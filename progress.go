package mcproc

import "context"

// Progress tells an MCP client that done of total units are finished. A total of
// zero means that it is unknown.
//
// It does nothing if the client did not ask for progress, if done has not risen,
// after the call has ended, or on another transport. It never fails. It waits
// for a client that is slow to read, but not past the end of ctx.
//
// In the run of a [Task] it sets the status that the client sees when it polls.
func Progress(ctx context.Context, done, total float64, message string) {
	abilitiesIn(ctx).reportProgress(ctx, done, total, message)
}
