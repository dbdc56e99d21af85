package credential

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
)

// Paths returns where a tree has credentials, as in values.env[DB_PASSWORD].value.
// It goes on into a text that is YAML or JSON, or a template of them. No path holds a credential.
func Paths(root *yaml.Node) []string {
	var s search
	s.node(root, place{})
	slices.Sort(s.paths)
	return slices.Compact(s.paths)
}

type search struct{ paths []string }

// place is where a node is in the tree.
type place struct {
	path string
	// key says what a value here is. It is that of the mapping, or the name beside a "value".
	key string
	// secret is set within the data of a Secret, whose keys say nothing.
	secret bool
	// texts counts the texts that were parsed on the way here.
	texts int
}

const maxTexts = 4

func (p place) child(key string) place {
	p.path, p.key = strings.TrimPrefix(p.path+"."+key, "."), key
	return p
}

func (s *search) node(n *yaml.Node, at place) {
	switch n.Kind {
	case yaml.AliasNode:
		s.node(n.Alias, at)
	case yaml.MappingNode:
		s.mapping(n, at)
	case yaml.SequenceNode:
		s.list(n, at)
	default:
		s.scalar(n.Value, at)
	}
}

func (s *search) mapping(n *yaml.Node, at place) {
	isSecret := yamldoc.Text(n, "kind") == "Secret"
	for pair := range slices.Chunk(n.Content, 2) {
		key, value := pair[0].Value, pair[1]
		if !isSafe(key) {
			key = "*"
			s.paths = append(s.paths, at.child(key).path)
		}
		child := at.child(key)
		switch key {
		case "value", "default":
			child.key = cmp.Or(yamldoc.Text(n, "name"), yamldoc.Text(n, "key"), at.key)
		case "data", "stringData":
			child.secret = at.secret || isSecret || strings.HasSuffix(strings.ToLower(at.key), "secrets") || at.key == "secret"
		case "key", "secretKey":
			child.key = keyWithin(n, at.key, key)
		default:
			if strings.HasSuffix(strings.ToLower(at.key), "passwords") && !strings.Contains(strings.ToLower(key), "secret") {
				child.key = at.key // they go by their users' names
			}
		}
		s.node(value, child)
	}
}

// keyWithin tells license.key, which is one, from a key that picks an entry of a Secret.
func keyWithin(mapping *yaml.Node, parent, key string) string {
	picks := yamldoc.Get(mapping, "name") != nil || yamldoc.Get(mapping, "secretName") != nil || yamldoc.Get(mapping, "existingSecret") != nil
	switch {
	case yamldoc.Get(mapping, "remoteRef") != nil, key == "key" && (picks || strings.HasSuffix(strings.ToLower(parent), "secret")):
		return ""
	case key == "key":
		return parent + "Key"
	}
	return key
}

// list calls an item by its name if it has one, so that its path outlasts a change of order.
func (s *search) list(n *yaml.Node, at place) {
	flag := ""
	for i, item := range n.Content {
		name := cmp.Or(yamldoc.Text(item, "name"), yamldoc.Text(item, "path"))
		if name == "" || !isSafe(name) {
			name = strconv.Itoa(i)
		}
		child := at
		child.path += "[" + name + "]"
		if flag != "" && !strings.HasPrefix(item.Value, "-") {
			child.key = flag
		}
		s.node(item, child)

		flag = ""
		if strings.HasPrefix(item.Value, "-") && !strings.ContainsAny(item.Value, "= ") {
			flag = item.Value
		}
	}
}

func isSafe(text string) bool { return !In(text) && len(Settings(text)) == 0 }

func (s *search) scalar(text string, at place) {
	if at.secret && Literal(text) || Under(at.key, text) {
		s.paths = append(s.paths, at.path)
		return
	}
	if strings.HasSuffix(at.path, "].text") {
		at.path = strings.TrimSuffix(at.path, ".text") // a manifest is its text
	}
	documents := documentsIn(text)
	if len(documents) == 0 || at.texts == maxTexts {
		s.text(text, at)
		return
	}
	at.key = ""
	at.texts++
	for _, document := range documents {
		s.node(document, at)
	}
	for _, aside := range asides().FindAllString(text, -1) {
		s.text(aside, at)
	}
}

func (s *search) text(text string, at place) {
	if In(text) {
		s.paths = append(s.paths, at.path)
		return
	}
	for _, key := range Settings(text) {
		s.paths = append(s.paths, at.child(key).path)
	}
	for _, m := range namedValue().FindAllStringSubmatch(text, -1) {
		if Under(m[1], m[2]) {
			s.paths = append(s.paths, at.child(m[1]).path)
		}
	}
	if secretData().MatchString(text) {
		s.paths = append(s.paths, at.child("data").path)
	}
}

var (
	action     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)\{\{.*?\}\}`) })
	actionLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^[ \t]*(\$\(_\)(text)?[ \t]*)+$`) })
	// asides are what parsing drops: comments and a template's actions.
	asides = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)(^|\s)#.*$|(?s:\{\{.*?\}\})`) })
	// namedValue is an item of an env list, in a text that does not parse.
	namedValue = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`name: *["']?([\w.-]+)["']?,?\s+value: *(.+)`)
	})
	// secretData is a Secret with data, in such a text.
	secretData = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?ms)^kind: *"?Secret\b.*^(data|stringData):|^(data|stringData):.*^kind: *"?Secret\b`)
	})
)

// documentsIn returns nothing unless a text is YAML with a structure. A variable stands in for each action of a template.
func documentsIn(text string) []*yaml.Node {
	if !strings.Contains(text, "\n") && !strings.HasPrefix(text, `{"`) {
		return nil
	}
	text = action().ReplaceAllStringFunc(text, func(found string) string {
		if hasOwnText(found) {
			return "$(_)text"
		}
		return "$(_)"
	})
	text = actionLine().ReplaceAllString(text, "")
	documents, err := yamldoc.ParseAll("", []byte(text))
	if err != nil || slices.ContainsFunc(documents, func(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode }) {
		return nil
	}
	return documents
}
