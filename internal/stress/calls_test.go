package stress

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"
)

// This file has the scripts that take one request, on any surface.

// An echoCall is a call of a procedure that passes c's gate, and returns c's signature.
type echoCall func(ctx context.Context, c caller) *http.Request

func ownEcho(ctx context.Context, c caller) *http.Request { return c.call(ctx, "echo", c.input()) }

func echo(call echoCall) script {
	return func(ctx context.Context, c caller) error { return c.check(call(ctx, c), c.signature()) }
}

// cancelled leaves while the handler runs, which must end the handler's context.
func cancelled(call echoCall) script {
	return func(ctx context.Context, c caller) error {
		gate := c.holdAtGate()
		defer gate.remove()
		callCtx, leave := context.WithCancel(ctx)
		defer leave()
		outcome := inBackground(func() error { return c.check(call(callCtx, c), "") })

		err := gate.awaitHandler(ctx)
		leave()
		if ended := outcome(); !errors.Is(ended, context.Canceled) {
			return errors.Join(errors.New("the call ended before it was cancelled"), ended, err)
		}
		if err != nil {
			return err
		}
		return gate.awaitEmpty(ctx)
	}
}

func panicking(ctx context.Context, c caller) error {
	return c.check(c.call(ctx, "panic", c.input()), "INTERNAL_SERVER_ERROR")
}

func oversized(ctx context.Context, c caller) error {
	tooLarge := fmt.Sprint(http.StatusRequestEntityTooLarge, " ", http.StatusText(http.StatusRequestEntityTooLarge))
	return c.check(c.call(ctx, "echo", object{"nonce": strings.Repeat("x", maxBodyBytes)}), tooLarge)
}

func readSlowly(ctx context.Context, c caller) error {
	_, err := c.expectReading(c.call(ctx, "file", c.input()), c.signature(), func(body io.Reader) ([]byte, error) {
		time.Sleep(20 * time.Millisecond)
		return io.ReadAll(body)
	})
	return err
}

func leaveEndlessStream(ctx context.Context, c caller) error {
	_, err := c.expectReading(c.call(ctx, "endless", c.input()), c.signature(), readFirstEvent)
	return err
}

func readFirstEvent(body io.Reader) ([]byte, error) {
	lines := bufio.NewReader(body)
	for {
		line, err := lines.ReadString('\n')
		if err != nil || strings.HasPrefix(line, "data:") {
			return []byte(line), err
		}
	}
}

// dropConnection resets its connection, with the reply unread.
func dropConnection(ctx context.Context, c caller) error {
	request := c.call(ctx, "file", c.input())
	connection, err := new(net.Dialer).DialContext(ctx, "tcp", request.URL.Host)
	if err != nil {
		return err
	}
	err = request.Write(connection)
	time.Sleep(2 * time.Millisecond)
	return errors.Join(err, connection.(*net.TCPConn).SetLinger(0), connection.Close())
}
