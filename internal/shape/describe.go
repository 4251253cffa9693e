package shape

import "github.com/mcproc/mcproc/internal/fieldtag"

// describe gathers the keywords of a field. Its sources come weakest first, since
// of two keywords with one name the later wins.
func (set *Set) describe(f *Field) {
	set.addComment(f)
	own, err := fieldtag.Parse(f.Go.Tag)
	f.TagError = err
	set.describeByDialects(f, own)
	f.Tag.Keywords = append(f.Tag.Keywords, own.Keywords...)
	f.Tag.Extras = own.Extras
	set.describeByPolicies(f)
}

func (set *Set) addComment(f *Field) {
	if set.Comment == nil {
		return
	}
	if comment := set.Comment(f.Owner, f.Go.Name); comment != "" {
		f.Tag.Keywords = append(f.Tag.Keywords, fieldtag.Keyword{Name: "description", Value: comment})
	}
}
