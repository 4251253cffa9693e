package rank

import (
	"slices"
	"strings"
	"testing"
)

// hitNames returns the names of all hits, best first.
func hitNames(documents []Document, query string) []string {
	return namesAt(documents, NewIndex(documents).Search(query, len(documents), nil))
}

func namesAt(documents []Document, hits []int) []string {
	var names []string
	for _, hit := range hits {
		names = append(names, documents[hit].Name)
	}
	return names
}

func named(names ...string) []Document {
	var documents []Document
	for _, name := range names {
		documents = append(documents, Document{Name: name})
	}
	return documents
}

func TestRanking(t *testing.T) {
	manyKeys := strings.Fields("owner repo title body labels assignees milestone due_date closed ref")
	tests := []struct {
		name      string
		documents []Document
		query     string
		want      []string
	}{
		{
			name: "a name, then a description, then a key",
			documents: []Document{
				{Name: "a_one", Description: "Other words", Keys: []string{"moonCount"}},
				{Name: "b_two", Description: "Moon words"},
				{Name: "c_moon", Description: "Other words"},
				{Name: "d_none", Description: "Other words"},
			},
			query: "moons",
			want:  []string{"c_moon", "b_two", "a_one"},
		},
		{
			name:      "a rare word counts for more",
			documents: named("blue_car", "blue_van", "red_bus"),
			query:     "blue red",
			want:      []string{"red_bus", "blue_car", "blue_van"},
		},
		{
			name: "a word counts for more in a short text",
			documents: []Document{
				{Name: "long", Description: "Moons, rings, storms, craters and orbits"},
				{Name: "short", Description: "Moons"},
			},
			query: "moon",
			want:  []string{"short", "long"},
		},
		{
			name:      "many keys do no harm",
			documents: []Document{{Name: "issue_create", Keys: manyKeys}, {Name: "issue_create_comment"}},
			query:     "create an issue",
			want:      []string{"issue_create", "issue_create_comment"},
		},
		{
			name: "a name with nothing left over",
			documents: []Document{
				{Name: "issue_create_comment"},
				{Name: "issue_create", Description: "Opens tickets, numbered automatically"},
			},
			query: "create an issue",
			want:  []string{"issue_create", "issue_create_comment"},
		},
		{
			name: "a description with nothing left over",
			documents: []Document{
				{Name: "repo_create_tag", Description: "Create a tag in a repository"},
				{Name: "create_current_user_repo", Description: "Create a repository"},
			},
			query: "create a repository",
			want:  []string{"create_current_user_repo", "repo_create_tag"},
		},
		{"ties go by name", named("c_moon", "b_moon", "d_moon"), "moon", []string{"b_moon", "c_moon", "d_moon"}},
		{"a repeat adds nothing", named("blue_car", "red_car"), "red red red blue", []string{"blue_car", "red_car"}},
		{"a verb's family", named("add_user", "delete_user"), "remove user", []string{"delete_user", "add_user"}},
		{"the verb itself", named("delete_user", "remove_user"), "user remove", []string{"remove_user", "delete_user"}},
		{"a shortened word", named("drop_key", "drop_repo"), "drop repository", []string{"drop_repo", "drop_key"}},
		{"a family alone is no hit", named("transfer", "get_user"), "show translate", nil},
		{"a stop word alone is no hit", named("the_moon"), "the sun", nil},
		{"a stop word decides", named("turn_off", "turn_on"), "turn it on", []string{"turn_on", "turn_off"}},
		{"only stop words", named("what_to_watch", "moon"), "what is it", []string{"what_to_watch"}},
		{"a stop word and its stem", named("owned_repos"), "own or owned", []string{"owned_repos"}},
		{"words that matter", named("get_me", "scale_up", "x_all", "x_off"), "zzz me up all off", []string{"get_me", "scale_up", "x_all", "x_off"}},
		{"only keys", []Document{{Name: "_", Keys: []string{"moon"}}, {Name: "-", Keys: []string{"sun"}}}, "moon", []string{"_"}},
		{"an empty query", named("moon", "", "_"), "", nil},
		{"only punctuation", named("moon", "", "_"), " ?! ", nil},
		{"no documents", nil, "moon", nil},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			if got := hitNames(test.documents, test.query); !slices.Equal(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestNameComesFirst(t *testing.T) {
	documents := named("GetUser", "get.user", "getUser", "get_user", "getuser", "it", "to_be", "whoami", "_", "-", "Größe", "天气")
	// By its words alone, this one would win.
	documents = append(documents, Document{Name: "a_user_get", Description: strings.Repeat("getUser get user Größe 天气 ", 5)})

	tests := map[string]string{
		"GET_USER":      "get_user",
		"Get.User":      "get.user",
		"ｇｅｔ＿ｕｓｅｒ":      "get_user",
		"IT":            "it",
		"To_Be":         "to_be",
		"to be":         "to_be",
		"Who am I?":     "whoami",
		"Gro\u0308ße":   "Größe",
		"GRÖSSE":        "Größe",
		"`GET_USER`   ": "get_user",
	}
	for _, document := range documents {
		for _, form := range []string{"N", " N\n", `"N"`, "'N'", "`N`", "“N”", "「N」", ` " N " `} {
			tests[strings.ReplaceAll(form, "N", document.Name)] = document.Name
		}
	}
	for query, want := range tests {
		if got := hitNames(documents, query); len(got) == 0 || got[0] != want {
			t.Errorf("%q: got %q, want %q first", query, got, want)
		}
	}
}

func TestScripts(t *testing.T) {
	tests := []struct {
		name        string
		description string
		queries     []string
	}{
		{"chinese", "查询城市的天气预报", []string{"天气", "北京明天天气怎么样"}},
		{"chinese2", "借一本书", []string{"书"}},
		{"japanese", "GitHubのユーザーを削除します", []string{"ユーザー", "ﾕｰｻﾞｰ", "削除したい", "github", "ユーサ\u3099ー"}},
		{"korean", "주문을 취소합니다", []string{"주문 취소", "\u110c\u116e\u1106\u116e\u11ab"}},
		{"thai", "ค้นหาร้านอาหาร", []string{"ร้าน", "อาหาร"}},
		{"thai2", "จองตั๋วเครื่องบิน", []string{"ตั๋ว"}},
		{"russian", "Создаёт новый счёт и книги", []string{"СЧЕТ", "книга", "новая", "новыи\u0306"}},
		{"greek", "Λίστα αρχείων, καιρός", []string{"ΚΑΙΡΟΣ", "λιστα", "αρχεία"}},
		{"arabic", "إرسال الرسالة", []string{"رسالة", "رِسَالَة", "ارسال", "رسـالة"}},
		{"hindi", "किताब खोजें", []string{"किताब", "किताबें"}},
		{"hindi2", "कातिब", []string{"कातिब"}}, // the same consonants as the last
		{"french", "Réserver un café", []string{"café", "cafe\u0301", "CAFE", "reserver"}},
		{"german", "Die Straße", []string{"STRASSE", "Stra\u00adße"}},
		{"turkish", "İptal", []string{"iptal"}},
		{"wide", "ＰＤＦ ﬁles", []string{"pdf", "file", "Ｆｉｌｅｓ"}},
		{"broken", "comet\xff\xfetail\xc3", []string{"comet", "\xfftail\xe2\x82"}},
	}
	var documents []Document
	for _, test := range tests {
		documents = append(documents, Document{Name: test.name, Description: test.description})
	}
	for _, test := range tests {
		for _, query := range test.queries {
			if got := hitNames(documents, query); !slices.Equal(got, []string{test.name}) {
				t.Errorf("%q: got %q, want only %q", query, got, test.name)
			}
		}
	}
}

func TestWords(t *testing.T) {
	tests := map[string]string{
		"list_all.repos-now": "list all repos now",
		"GitHub":             "git hub github",
		"HTTPServerURLs":     "http server urls httpserverurls",
		"IDsOfAUser":         "ids of a user idsofauser",
		"oauth2 ec2 k8s":     "oauth 2 oauth2 ec2 k8s",
		"appsV1Pod":          "apps v1 pod appsv1pod",
		"создатьСчёт":        "создать счет создатьсчет",
		"查天气api":             "查 天 查天 气 天气 api",
		"メール":                "メー ール",
		"a\u200bb\u200dc":    "a bc",
		"\u0301 \u0640":      "",
	}
	var splitter splitter
	for text, want := range tests {
		var words []string
		for word := range splitter.words(text) {
			words = append(words, string(word))
		}
		if got := strings.Join(words, " "); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestShortSubsetLeavesOutTheRest(t *testing.T) {
	index := NewIndex(named("red_moon", "blue_moon"))
	if got := index.Search("blue_moon", 5, []bool{true}); !slices.Equal(got, []int{0}) {
		t.Errorf("got %v, want [0]", got)
	}
	if got := index.Search("blue_moon", 5, []bool{}); got != nil {
		t.Errorf("got %v, want none", got)
	}
}

func TestTopics(t *testing.T) {
	index := NewIndex(named("listLibraries", "get_libraries", "library_of_library", "listCafés", "a_2024_x", "get_the_list"))
	tests := []struct {
		limit    int
		included []bool
		want     []string
	}{
		{10, nil, []string{"libraries", "list", "get", "cafés"}},
		{2, nil, []string{"libraries", "list"}},
		{10, []bool{false, false, true, true, false, false}, []string{"cafés", "library", "list"}},
		{0, nil, nil},
		{-1, nil, nil},
	}
	for _, test := range tests {
		if got := index.Topics(test.limit, test.included); !slices.Equal(got, test.want) {
			t.Errorf("Topics(%d, %v) = %q, want %q", test.limit, test.included, got, test.want)
		}
	}
}
