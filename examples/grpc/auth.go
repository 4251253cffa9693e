package main

import (
	"context"
	"crypto/subtle"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

// accounts holds each user's token.
type accounts map[string]string

type userKey struct{}

func userOf(ctx context.Context) string { return ctx.Value(userKey{}).(string) }

// authenticate adds the user whose token the call has to its context.
func (a accounts) authenticate(ctx context.Context) (context.Context, error) {
	for _, sent := range metadata.ValueFromIncomingContext(ctx, "authorization") {
		for user, token := range a {
			if subtle.ConstantTimeCompare([]byte(sent), []byte("Bearer "+token)) == 1 {
				return context.WithValue(ctx, userKey{}, user), nil
			}
		}
	}
	return nil, status.Error(codes.Unauthenticated, "send your token as Authorization: Bearer TOKEN")
}

func (a accounts) unary(ctx context.Context, request any, _ *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
	ctx, err := a.authenticate(ctx)
	if err != nil {
		return nil, err
	}
	return next(ctx, request)
}

func (a accounts) stream(service any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, next grpc.StreamHandler) error {
	ctx, err := a.authenticate(stream.Context())
	if err != nil {
		return err
	}
	return next(service, userStream{stream, ctx})
}

// userStream is a stream whose context names the user.
type userStream struct {
	grpc.ServerStream
	ctx context.Context
}

func (s userStream) Context() context.Context { return s.ctx }
