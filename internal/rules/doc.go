// Package rules reads the validate tags of go-playground/validator.
//
// [Parse] turns a tag into a [Set] of rules, and [Phrase] words one of them. A
// [Checker] holds the validator, and does the rest:
//
//   - [Checker.Vet] finds, at load, the tags that would make a call panic.
//   - [Checker.Zero] tells whether a key can be left out.
//   - [Checker.Plan] prepares the check of decoded values, whose failures come
//     back as issues with JSON paths.
//
// What leans on the validator's undocumented ways is in validator.go.
package rules
