package main

import (
	"context"
	"slices"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/mcproc/mcproc/examples/grpc/reminderspb"
)

// reminders is an ordinary gRPC service. It knows nothing of MCP.
type reminders struct {
	pb.UnimplementedRemindersServer

	mu     sync.Mutex
	lastID int64
	byUser map[string][]*pb.Reminder // a stored reminder is replaced, never changed
}

func newReminders() *reminders { return &reminders{byUser: map[string][]*pb.Reminder{}} }

func (r *reminders) Add(ctx context.Context, reminder *pb.Reminder) (*pb.Reminder, error) {
	if reminder.GetText() == "" || !reminder.GetDueTime().IsValid() {
		return nil, status.Error(codes.InvalidArgument, "a reminder needs a text and a due time")
	}
	r.mu.Lock()
	defer r.mu.Unlock()

	r.lastID++
	reminder.Id = r.lastID
	user := userOf(ctx)
	r.byUser[user] = append(r.byUser[user], reminder)
	return reminder, nil
}

func (r *reminders) Snooze(ctx context.Context, request *pb.SnoozeRequest) (*pb.Reminder, error) {
	delay := request.GetDelay().AsDuration()
	if delay <= 0 {
		return nil, status.Error(codes.InvalidArgument, "the delay must be more than zero")
	}
	r.mu.Lock()
	defer r.mu.Unlock()

	own := r.byUser[userOf(ctx)]
	i := slices.IndexFunc(own, func(reminder *pb.Reminder) bool { return reminder.GetId() == request.GetId() })
	if i < 0 {
		return nil, status.Errorf(codes.NotFound, "you have no reminder %d", request.GetId())
	}
	snoozed := proto.CloneOf(own[i])
	snoozed.DueTime = timestamppb.New(snoozed.GetDueTime().AsTime().Add(delay))
	own[i] = snoozed
	return snoozed, nil
}

func (r *reminders) List(request *pb.ListRequest, stream grpc.ServerStreamingServer[pb.Reminder]) error {
	r.mu.Lock()
	own := slices.Clone(r.byUser[userOf(stream.Context())])
	r.mu.Unlock()

	slices.SortStableFunc(own, func(a, b *pb.Reminder) int { return a.GetDueTime().AsTime().Compare(b.GetDueTime().AsTime()) })
	limit := request.GetDueBefore()
	for _, reminder := range own {
		if limit != nil && !reminder.GetDueTime().AsTime().Before(limit.AsTime()) {
			break
		}
		if err := stream.Send(reminder); err != nil {
			return err
		}
	}
	return nil
}
