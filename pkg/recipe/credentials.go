package recipe

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/credential"
)

// Credentials returns the paths that look like credentials and are not in NotSecret. It
// searches the component in the form that is published, so that a new field is searched too.
func (c Component) Credentials() ([]string, error) {
	marked := c.NotSecret
	c.NotSecret = nil
	var tree yaml.Node
	if err := tree.Encode(c); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(credential.Paths(&tree), func(path string) bool { return slices.Contains(marked, path) }), nil
}

// hideCredentials takes the texts out of changes between two versions of a
// component, if either has a credential. A diff goes into a public comment.
func hideCredentials(changes []Change, from, to Component) {
	const hidden = "(hidden: may be a credential)"
	if len(changes) == 0 {
		return
	}
	marked := slices.Concat(from.NotSecret, to.NotSecret) // a bundle's recipe has lost its marks
	if !slices.ContainsFunc([]Component{from, to}, func(c Component) bool {
		c.NotSecret, c.Health, c.Images = marked, nil, nil
		paths, err := c.Credentials()
		return err != nil || len(paths) > 0
	}) {
		return
	}
	for i, change := range changes {
		if credential.In(change.What) {
			changes[i].What = from.Name + " values"
		}
		if change.From != "" {
			changes[i].From = hidden
		}
		if change.To != "" {
			changes[i].To = hidden
		}
	}
}
