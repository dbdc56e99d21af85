package gate

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
)

// paste is a policy entry as it fits one file: a second "keys:" would not parse.
type paste struct {
	where string // in Markdown
	lines string
}

// fit takes an entry that is a whole policy, of one list with one item.
func (p Policy) fit(entry string) paste {
	if path.Base(p.File) == "allowlist.yaml" {
		return paste{"in a `policy.yaml`, which is then read in place of " + code(p.File), entry}
	}
	atEnd := paste{"at the end of " + code(p.File), entry}
	added, errEntry := yamldoc.Parse("entry", []byte(entry))
	root, errPolicy := yamldoc.Parse(p.File, []byte(p.text))
	if errEntry != nil || errPolicy != nil || root == nil || len(added.Content) != 2 {
		return atEnd
	}
	key, items := added.Content[0].Value, added.Content[1]
	list := yamldoc.Get(root, key)
	if list == nil {
		return atEnd
	}

	if len(list.Content) > 0 && list.Style&yaml.FlowStyle == 0 {
		text, _ := yamldoc.Marshal(items) // it was just parsed
		indent := strings.Repeat(" ", list.Column-1)
		lines := indent + strings.ReplaceAll(strings.TrimSuffix(string(text), "\n"), "\n", "\n"+indent) + "\n"
		return paste{fmt.Sprintf("right under `%s:` in %s", key, code(p.File)), lines}
	}
	items.Content = slices.Concat(list.Content, items.Content)
	text, _ := yamldoc.Marshal(added)
	return paste{fmt.Sprintf("in place of `%s` in %s", key, code(p.File)), string(text)}
}
