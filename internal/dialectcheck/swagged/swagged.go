// Package swagged is a service as swag reads it: from source.
//
//	@title		Swagged
//	@version	1
package swagged

import "encoding/json"

// Account has a field for each kind of tag in swag's README.
type Account struct {
	ID       int               `json:"id" example:"1" format:"int64" readonly:"true"`
	Name     string            `json:"name" example:"Ann, or Bo" minLength:"2" maxLength:"16" validate:"required"`
	Mail     string            `json:"mail" format:"email" title:"Address" binding:"required"`
	Kind     string            `json:"kind" enums:"user,admin" default:"user"`
	Level    int               `json:"level" enums:"1,2,3" default:"2"`
	Score    float64           `json:"score" minimum:"0.5" maximum:"10" multipleOf:"0.5" example:"2.5"`
	Active   bool              `json:"active" default:"1" example:"false"`
	Photos   []string          `json:"photos" example:"a.png,b.png" maxLength:"9"`
	Days     []int             `json:"days" enums:"1,7" example:"1,7"`
	Sizes    []int             `json:"sizes" minimum:"1" maximum:"5"`
	Limits   map[string]int    `json:"limits" example:"cpu:1,disk:20"`
	Labels   map[string]string `json:"labels" example:"team:a,url:http://b"`
	Count    int64             `json:"count,string" example:"12"`
	Since    Stamp             `json:"since" swaggertype:"primitive,integer"`
	Weights  json.RawMessage   `json:"weights" swaggertype:"array,number"`
	Extra    any               `json:"extra" swaggertype:"object,string"`
	Nickname string            `json:"nickname" validate:"optional,max=8"`
	Hash     string            `json:"hash" swaggerignore:"true"`
}

// Stamp decodes itself, in a way that only its tag tells.
type Stamp struct{ raw string }

// UnmarshalJSON keeps any value.
func (s *Stamp) UnmarshalJSON(data []byte) error {
	s.raw = string(data)
	return nil
}

// Create is there for its comment.
//
//	@Param		account	body		Account	true	"the account"
//	@Success	200		{object}	Account
//	@Router		/accounts [post]
func Create() {}
