package main

import "testing"

func TestDescribe(t *testing.T) {
	for _, test := range []struct{ name, comment, want string }{
		// The leading name.
		{"List", "List returns a page\nof planets.\n\nIt is slow.", "Returns a page of planets."},
		{"Name", "Name is the title.", "The title."},
		{"Items", "Items are sorted.", "Sorted."},
		{"Name", "Name must be unique.", "Must be unique."},
		{"Replicas", "replicas is the number of pods.", "The number of pods."},
		{"Name", "Name: the title", "The title"},
		{"Name", "Name - the title", "The title"},
		{"Import", "Import stores a batch.", "Stores a batch."},
		{"Update", "Update updates users", "Updates users"},
		{"Name", "Name uniquely identifies it.", "Uniquely identifies it."},
		{"GetUser", "GetUser get a user", "Get a user"},
		{"GetUser", "GetUser 获取用户", "获取用户"},
		{"OS", "OS is iOS or Android.", "iOS or Android."},
		{"Name", "Name", ""},
		{"Name", "Name ...", ""},

		// The name as a word of the sentence.
		{"Name", "Name of the owner.", "Name of the owner."},
		{"UserID", "UserID of the owner.", "UserID of the owner."},
		{"List", "List planets by size.", "List planets by size."},
		{"Create", "Create a user.", "Create a user."},
		{"Email", "Email address the user gave.", "Email address the user gave."},
		{"Min", "Min and Max are bounds.", "Min and Max are bounds."},
		{"Name", "Names are unique.", "Names are unique."},

		// Markers and notes.
		{"A", "+optional\nThe size.\n+kubebuilder:validation:Minimum=1", "The size."},
		{"A", "+optional\n\nThe size.", "The size."},
		{"A", "The size. +optional", "The size."},
		{"A", "The size //nolint:lll // long", "The size"},
		{"A", "nolint: errcheck", ""},
		{"A", "The size.\nTODO(ann): drop this\nin the spring.", "The size."},
		{"A", "The size. TODO make it larger", "The size."},
		{"A", "TODO: describe", ""},
		{"A", "The size.\n---\nFor maintainers.", "The size."},
		{"A", "swagger:strfmt date", ""},
		{"A", "Old string `json:\"old\"`", ""},
		{"A", "One of TODO, DOING or DONE.", "One of TODO, DOING or DONE."},
		{"A", "A number such as\n+1 555 0100, or ann@example.com.", "A number such as +1 555 0100, or ann@example.com."},

		// swag.
		{"Show", "Show godoc\n@Summary Show an account\n@Router /a [get]", "Show an account"},
		{"Show", "ShowAccount godoc\n\n\t@Summary\tShow it\n\t@Description\tby its\n\t@Description\tID", "Show it. By its ID"},
		{"Show", "@Summary Show it\n@Description Show it by ID.", "Show it by ID."},
		{"Show", "Show returns an account.\n@Summary Other", "Returns an account."},

		// Layout.
		{"A", "The user to map to\nDefaults to root.", "The user to map to\nDefaults to root."},
		{"GetAuthor", "GetAuthor\n\n\tSELECT * FROM authors", ""},
		{"Kind", "One of:\n\n  - gas\n  - ice", "One of:\n- gas\n- ice"},
		{"A", "See [time.Duration] and items[Index].", "See time.Duration and items[Index]."},
		{"A", "Plain\x1b\u202e\U000E0041 text", "Plain text"},
	} {
		if got := describe([]string{test.comment + "\n"}, test.name); got != test.want {
			t.Errorf("the comment %q of %s gives %q, want %q", test.comment, test.name, got, test.want)
		}
	}
}

func TestLineCommentServesIfTheDocCommentSaysNothing(t *testing.T) {
	if got := describe([]string{"+optional\n", "per_page is a count\n"}, "Limit", "per_page"); got != "A count" {
		t.Errorf("got %q", got)
	}
}
