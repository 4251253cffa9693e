package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"strings"
	"time"

	"github.com/mcproc/mcproc"
)

const pollTarget = 1.5

// longTool is one of the tools that are a Task.
var longTool = toolName(1)

// polling compares a poll of a finished task with an ordinary call that has the same output.
func polling(rounds int) {
	for _, tools := range []int{10, 1000} {
		newServer := serversOf(withTasks(tools, search, nil))
		for _, server := range []struct {
			name    string
			handler http.Handler
		}{
			{"NewHandler", mcproc.NewHandler(newServer(context.Background()), asJSON)},
			{"NewPerRequestHandler", serverPerRequest(newServer)},
		} {
			racePolls(fmt.Sprintf("A poll through %s, with %d tools", server.name, tools), rounds, server.handler)
		}
	}
}

// withTasks returns a registrar of n tools, of which every second is a Task.
func withTasks(n int, handler func(context.Context, query) (table, error), engine mcproc.TaskEngine) *mcproc.Registrar {
	router := mcproc.Router{}
	for i := range n {
		options := []mcproc.Option{mcproc.Meta{Description: description}}
		if i%2 == 1 {
			options = append(options, mcproc.Task{})
		}
		router[toolName(i)] = mcproc.NewProcedure(handler, options...)
	}
	resume := func(ctx context.Context, _ string) (context.Context, error) { return ctx, nil }
	return mcproc.NewRegistrar(router, &mcproc.RegistrarOptions{Tasks: &mcproc.TaskOptions{Engine: engine, Resume: resume}})
}

func racePolls(title string, rounds int, handler http.Handler) {
	handler = asUser("poller", handler)
	id := startTask(handler)
	awaitTask(handler, id)

	oldCall := sending("call, "+legacy, handler, searchCall(legacy))
	oldResult := sending("task_result, "+legacy, handler, resultCall(legacy, id))
	call := sending("call, "+modern, handler, searchCall(modern))
	result := sending("task_result, "+modern, handler, resultCall(modern, id))
	get := sending("tasks/get, "+modern, handler, getTask(id))
	race(title, rounds, oldCall, oldResult, call, result, get)
	atMost(pollTarget, oldResult, oldCall)
	atMost(pollTarget, result, call)
	atMost(pollTarget, get, call)
}

func asUser(user string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(w, r.WithContext(mcproc.WithUser(r.Context(), user)))
	})
}

func resultCall(revision, id string) message {
	m := searchCall(revision)
	m.tool = "task_result"
	m.arguments = fmt.Sprintf(`{"id":%q}`, id)
	return m
}

func getTask(id string) message {
	return message{revision: modern, method: "tasks/get", task: id, extension: true, wants: searchCall(modern).wants}
}

// startTask calls longTool by the extension, and returns the id of its task.
func startTask(handler http.Handler) string {
	m := searchCall(modern)
	m.tool = longTool
	m.extension = true
	body := serverOf(handler, m)().Body.Bytes()

	var reply struct{ Result struct{ TaskID string } }
	if err := json.Unmarshal(body, &reply); err != nil || reply.Result.TaskID == "" {
		log.Fatalf("a call gave no task: %.300s", body)
	}
	return reply.Result.TaskID
}

// awaitTask polls until it has seen the task's result.
func awaitTask(handler http.Handler, id string) {
	m := getTask(id)
	poll := serverOf(handler, m)
	for {
		reply := poll().Body.String()
		if strings.Contains(reply, m.wants) {
			return
		}
		if !strings.Contains(reply, `"status":"working"`) {
			log.Fatalf("a task gave no result: %.300s", reply)
		}
		time.Sleep(10 * time.Millisecond)
	}
}
