package main

import (
	"net/http"
	"slices"
	"strconv"
	"sync"

	"github.com/gin-gonic/gin"
)

// A Draft is what a user writes.
type Draft struct {
	// One line that says what the note is about
	Title string `json:"title" binding:"required,max=80"`
	// The note itself
	Text string `json:"text"`
	// Words to find the note by
	Tags []string `json:"tags,omitempty"`
} //	@name	Draft

// A Note is a stored draft.
type Note struct {
	ID int `json:"id"`
	Draft
	owner string
} //	@name	Note

// A Problem is the body of a refusal.
type Problem struct {
	Error string `json:"error"`
} //	@name	Problem

// A notebook keeps every user's notes in memory.
type notebook struct {
	mu     sync.Mutex
	notes  []Note
	lastID int
}

func newEngine(users accounts) *gin.Engine {
	book := &notebook{}
	engine := gin.New()
	engine.Use(gin.Recovery())

	api := engine.Group("/api", users.requireToken)
	api.GET("/notes", book.list)
	api.POST("/notes", book.create)
	api.GET("/notes/:id", book.get)
	api.DELETE("/notes/:id", book.delete)
	return engine
}

// @ID			listNotes
// @Summary	List your notes
// @Security	Token
// @Param		tag	query	string	false	"Only notes with this tag"
// @Produce	json
// @Success	200	{array}	Note
// @Router		/notes [get]
func (b *notebook) list(c *gin.Context) {
	tag := c.Query("tag")

	b.mu.Lock()
	defer b.mu.Unlock()
	found := []Note{}
	for _, note := range b.notes {
		if note.owner != c.GetString(userKey) {
			continue
		}
		if tag == "" || slices.Contains(note.Tags, tag) {
			found = append(found, note)
		}
	}
	c.JSON(http.StatusOK, found)
}

// @ID			createNote
// @Summary	Write a note
// @Security	Token
// @Accept		json
// @Param		draft	body	Draft	true	"The new note"
// @Produce	json
// @Success	201	{object}	Note
// @Failure	400	{object}	Problem
// @Router		/notes [post]
func (b *notebook) create(c *gin.Context) {
	var draft Draft
	if err := c.ShouldBindJSON(&draft); err != nil {
		c.JSON(http.StatusBadRequest, Problem{Error: err.Error()})
		return
	}

	b.mu.Lock()
	defer b.mu.Unlock()
	b.lastID++
	note := Note{ID: b.lastID, Draft: draft, owner: c.GetString(userKey)}
	b.notes = append(b.notes, note)
	c.JSON(http.StatusCreated, note)
}

// @ID			getNote
// @Summary	Read a note
// @Security	Token
// @Param		id	path	int	true	"The note's id"
// @Produce	json
// @Success	200	{object}	Note
// @Failure	404	{object}	Problem
// @Router		/notes/{id} [get]
func (b *notebook) get(c *gin.Context) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if index, ok := b.find(c); ok {
		c.JSON(http.StatusOK, b.notes[index])
	}
}

// @ID			deleteNote
// @Summary	Delete a note
// @Security	Token
// @Param		id	path	int	true	"The note's id"
// @Success	204
// @Failure	404	{object}	Problem
// @Router		/notes/{id} [delete]
func (b *notebook) delete(c *gin.Context) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if index, ok := b.find(c); ok {
		b.notes = slices.Delete(b.notes, index, index+1)
		c.Status(http.StatusNoContent)
	}
}

// find returns the place of the caller's note that the path names, or replies with 404.
func (b *notebook) find(c *gin.Context) (index int, ok bool) {
	index = slices.IndexFunc(b.notes, func(note Note) bool {
		return strconv.Itoa(note.ID) == c.Param("id") && note.owner == c.GetString(userKey)
	})
	if index < 0 {
		c.JSON(http.StatusNotFound, Problem{Error: "you have no such note"})
		return 0, false
	}
	return index, true
}
