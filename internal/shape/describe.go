package shape

import "github.com/mcproc/mcproc/internal/fieldtag"

// describe gathers the keywords of a field. Its sources come weakest first, since
// of two keywords with one name the later wins.
func (set *Set) describe(f *Field) {
	own, err := fieldtag.Parse(f.Go.Tag)
	f.TagError = err
	f.Tag.Keywords = append(f.Tag.Keywords, own.Keywords...)
	f.Tag.Extras = own.Extras
	set.describeByPolicies(f)
}
