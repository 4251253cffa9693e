package page

import "github.com/gin-gonic/gin"

var (
	engine *gin.Engine
	token  string
)

type (
	User      struct{}
	UserRef   struct{}
	UserPatch struct{}
)
