package page

import "context"

type Issue struct {
	ID       int               `json:"id"`
	Title    string            `json:"title"`
	Assignee string            `json:"assignee"`
	Labels   map[string]string `json:"labels"`
}

type issueStore map[int]Issue

var issues = issueStore{}

func (s issueStore) Get(_ context.Context, id int) (Issue, error) { return s[id], nil }

func (s issueStore) Save(_ context.Context, issue Issue) error {
	s[issue.ID] = issue
	return nil
}
