package main

import (
	"crypto/subtle"
	"net/http"

	"github.com/gin-gonic/gin"
)

// accounts holds each user's token.
type accounts map[string]string

const userKey = "user"

// requireToken lets a request pass as the user whose token it has.
func (a accounts) requireToken(c *gin.Context) {
	sent := []byte(c.GetHeader("X-Token"))
	for user, token := range a {
		if subtle.ConstantTimeCompare(sent, []byte(token)) == 1 {
			c.Set(userKey, user)
			return
		}
	}
	c.AbortWithStatusJSON(http.StatusUnauthorized, Problem{Error: "send your token in the header X-Token"})
}
