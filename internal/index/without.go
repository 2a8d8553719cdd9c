package index

import "slices"

// Without is the index less some parts. With a nil function it is the index itself.
func (x *Index) Without(isLeftOut func(part int) bool) *Index {
	if isLeftOut == nil {
		return x
	}
	rest := *x
	rest.Spans = slices.DeleteFunc(slices.Clone(x.Spans), func(s Span) bool { return isLeftOut(int(s.Part)) })
	return &rest
}
