package pubsub

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"cloud.google.com/go/pubsub/v2/apiv1/pubsubpb"
	"cloud.google.com/go/pubsub/v2/pstest"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"google.golang.org/grpc"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/fromgrpc"
	"github.com/mcproc/mcproc/internal/acceptance/caller"
	"github.com/mcproc/mcproc/mcproctest"
)

type object = map[string]any

const (
	topicName        = "projects/demo/topics/orders"
	subscriptionName = "projects/demo/subscriptions/billing"
)

// These are results as a client sees them.
type (
	subscription struct {
		AckDeadlineSeconds       int
		MessageRetentionDuration string
		Labels                   map[string]string
	}
	message struct {
		Data        []byte
		Attributes  map[string]string
		MessageID   string
		PublishTime time.Time
	}
	pulled struct {
		ReceivedMessages []struct {
			AckID   string
			Message message
		}
	}
)

// inBothEras runs a test on a new server with one topic and one subscription.
func inBothEras(t *testing.T, test func(*testing.T, *pstest.Server, *mcp.ClientSession)) {
	for _, revision := range []string{mcproctest.Legacy, mcproctest.Modern} {
		t.Run(revision, func(t *testing.T) {
			fake := pstest.NewServerWithAddress("127.0.0.1:0") // it always listens; nothing dials it
			t.Cleanup(func() { _ = fake.Close() })             // that is always nil

			server := grpc.NewServer()
			t.Cleanup(server.Stop)
			pubsubpb.RegisterPublisherServer(server, &fake.GServer)
			pubsubpb.RegisterSubscriberServer(server, &fake.GServer)
			pubsubpb.RegisterSchemaServiceServer(server, &fake.GServer)
			session := caller.Connect(t, caller.Serve(t, fromgrpc.Server(server, nil)), revision, "")

			caller.Call[any](t, session, "Publisher_CreateTopic", object{"name": topicName})
			caller.Call[any](t, session, "Subscriber_CreateSubscription", object{
				"name": subscriptionName, "topic": topicName, "ackDeadlineSeconds": 30, "labels": object{"team": "billing"},
			})
			test(t, fake, session)
		})
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func TestTools(t *testing.T) {
	inBothEras(t, func(t *testing.T, _ *pstest.Server, session *mcp.ClientSession) {
		tools := caller.Tools(t, session)
		// There are 9, 16 and 10 methods, and StreamingPull is a two-way stream.
		equal(t, "the number of tools", len(tools), 34)
		equal(t, "StreamingPull", tools["Subscriber_StreamingPull"], nil)
		equal(t, "GET is read-only", tools["Publisher_GetTopic"].Annotations.ReadOnlyHint, true)
		equal(t, "DELETE is read-only", tools["Publisher_DeleteTopic"].Annotations.ReadOnlyHint, false)
		equal(t, "DELETE is idempotent", tools["Publisher_DeleteTopic"].Annotations.IdempotentHint, true)
	})
}

func TestPublishAndPull(t *testing.T) {
	inBothEras(t, func(t *testing.T, fake *pstest.Server, session *mcp.ClientSession) {
		now := time.Now().UTC()
		fake.SetTimeNowFunc(func() time.Time { return now })
		want := message{Data: []byte("order é\x00\xff"), Attributes: map[string]string{"region_code": "eu"}, PublishTime: now}

		published := caller.Call[struct{ MessageIDs []string }](t, session, "Publisher_Publish", object{
			"topic": topicName, "messages": []object{{"data": want.Data, "attributes": want.Attributes}},
		})
		want.MessageID = published.MessageIDs[0]
		equal(t, "what the server holds", fake.Message(want.MessageID).Data, want.Data)

		got := caller.Call[pulled](t, session, "Subscriber_Pull", object{"subscription": subscriptionName, "maxMessages": 10})
		if len(got.ReceivedMessages) != 1 {
			t.Fatalf("pulled %+v, want one message", got)
		}
		received := got.ReceivedMessages[0]
		equal(t, "the pulled message", received.Message, want)

		caller.Call[any](t, session, "Subscriber_Acknowledge", object{
			"subscription": subscriptionName, "ackIds": []string{received.AckID},
		})
		equal(t, "acknowledgements", fake.Message(want.MessageID).Acks, 1)
	})
}

func TestUpdateWithAFieldMask(t *testing.T) {
	inBothEras(t, func(t *testing.T, _ *pstest.Server, session *mcp.ClientSession) {
		updates := []struct {
			mask, retention, want string
			deadline              int
		}{
			{"ackDeadlineSeconds,messageRetentionDuration", "1200s", "1200s", 45},
			{"ack_deadline_seconds,message_retention_duration", "36h", "129600s", 60},
		}
		for _, update := range updates {
			// Its topic is marked REQUIRED, and rightly left out. Its labels are not in the mask.
			sent := object{
				"name":                     subscriptionName,
				"ackDeadlineSeconds":       update.deadline,
				"messageRetentionDuration": update.retention,
				"labels":                   object{"team": "other"},
			}
			caller.Call[any](t, session, "Subscriber_UpdateSubscription", object{
				"subscription": sent, "updateMask": update.mask,
			})

			got := caller.Call[subscription](t, session, "Subscriber_GetSubscription", object{"subscription": subscriptionName})
			equal(t, update.mask, got, subscription{update.deadline, update.want, map[string]string{"team": "billing"}})
		}
	})
}

// A model often sends back all that it read, with output-only fields and defaults.
func TestUpdateWithWhatWasRead(t *testing.T) {
	inBothEras(t, func(t *testing.T, _ *pstest.Server, session *mcp.ClientSession) {
		read := caller.Call[object](t, session, "Subscriber_GetSubscription", object{"subscription": subscriptionName})
		read["labels"] = object{"team": "finance"}
		got := caller.Call[object](t, session, "Subscriber_UpdateSubscription", object{
			"subscription": read, "updateMask": "labels",
		})
		equal(t, "the subscription", got, read)
	})
}

func TestErrors(t *testing.T) {
	inBothEras(t, func(t *testing.T, _ *pstest.Server, session *mcp.ClientSession) {
		failures := []struct {
			tool string
			args object
			code mcproc.Code
			says string
		}{
			{"Publisher_CreateTopic", object{"name": topicName}, mcproc.CodeConflict, topicName},
			{"Publisher_GetTopic", object{"topic": "projects/demo/topics/none"}, mcproc.CodeNotFound, "topics/none"},
			{"Subscriber_Pull", object{"subscription": subscriptionName}, mcproc.CodeBadRequest, "maxMessages"},
			{
				"Publisher_Publish", object{"topic": topicName, "messages": []object{{"data": "plain text!"}}},
				mcproc.CodeBadRequest, "base64",
			},
		}
		for _, want := range failures {
			text := caller.Refused(t, want.code, session, want.tool, want.args)
			if !strings.Contains(text, want.says) {
				t.Errorf("%s: the error lacks %q: %s", want.tool, want.says, text)
			}
		}
	})
}
