package images

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
)

// field is a key, a flag or a variable, with its value.
type field struct {
	key   string
	name  name
	value *yaml.Node
}

func newField(key string, value *yaml.Node) field {
	return field{key: key, name: nameOf(key), value: yamldoc.Get(value)}
}

// text is the value as it was written, so that an unquoted tag 1.10 stays 1.10.
func (f field) text() string {
	if f.value == nil || f.value.Kind != yaml.ScalarNode || f.value.Tag == "!!null" {
		return ""
	}
	return strings.TrimSpace(f.value.Value)
}

// fieldsOf lists a mapping, with what its merge keys bring in.
func fieldsOf(n *yaml.Node) []field {
	if n = yamldoc.Get(n); n == nil || n.Kind != yaml.MappingNode {
		return nil
	}
	var fields []field
	var merged []*yaml.Node
	for i := 0; i < len(n.Content); i += 2 {
		switch key, value := n.Content[i], yamldoc.Get(n.Content[i+1]); {
		case key.Tag != "!!merge":
			fields = append(fields, newField(key.Value, value))
		case value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		default:
			merged = append(merged, value)
		}
	}
	for _, from := range merged {
		for _, f := range fieldsOf(from) {
			if !slices.ContainsFunc(fields, func(own field) bool { return own.key == f.key }) {
				fields = append(fields, f)
			}
		}
	}
	return fields
}

// flagsOf reads a command line. What is no flag is keyed by its position.
func flagsOf(list *yaml.Node) []field {
	var fields []field
	for i := 0; i < len(list.Content); i++ {
		arg := yamldoc.Get(list.Content[i])
		flag, value, joined := strings.Cut(arg.Value, "=")
		switch {
		case !strings.HasPrefix(flag, "-") || strings.ContainsAny(flag, " \n"):
			fields = append(fields, newField(strconv.Itoa(i), arg))
		case joined:
			fields = append(fields, newField(flag, &yaml.Node{Kind: yaml.ScalarNode, Value: strings.Trim(value, `"'`), Line: arg.Line}))
		case i+1 < len(list.Content) && !strings.HasPrefix(list.Content[i+1].Value, "-"):
			i++
			fields = append(fields, newField(flag, list.Content[i]))
		}
	}
	return fields
}

// find returns the field of the first name that has a value. Names are
// lower-case words joined by spaces.
func find(fields []field, names ...string) field {
	for _, want := range names {
		for _, f := range fields {
			if f.text() != "" && f.name.is(want) {
				return f
			}
		}
	}
	return field{}
}

func without(fields []field, used ...field) []field {
	return slices.DeleteFunc(slices.Clone(fields), func(f field) bool {
		return slices.ContainsFunc(used, func(u field) bool { return u.value == f.value && u.key == f.key })
	})
}

// switchedOff reads a block's switch. A block without one follows the part of
// it that describes its own process.
func switchedOff(fields []field) bool {
	if on := find(fields, "enabled", "enable"); on.text() != "" {
		return strings.EqualFold(on.text(), "false")
	}
	if strings.EqualFold(find(fields, "disabled", "disable").text(), "true") {
		return true
	}
	return slices.ContainsFunc(fields, func(f field) bool {
		return (f.key == "service" || f.key == "deployment") &&
			yamldoc.Get(f.value, "image") != nil && switchedOff(fieldsOf(f.value))
	})
}

// name is the lower-case words of a key, however it joins them:
// scalingPodImage, --solver-image, RELATED_IMAGE_X.
type name []string

func nameOf(key string) name {
	var words name
	start, lower := -1, false
	for i, c := range key + " " {
		inWord := unicode.IsLetter(c) || unicode.IsDigit(c)
		if start >= 0 && (!inWord || lower && unicode.IsUpper(c)) {
			words, start = append(words, strings.ToLower(key[start:i])), -1
		}
		if inWord && start < 0 {
			start = i
		}
		lower = !unicode.IsUpper(c)
	}
	return words
}

func (n name) is(words string) bool {
	for _, word := range n {
		var next string
		if next, words, _ = strings.Cut(words, " "); next != word {
			return false
		}
	}
	return words == ""
}

func (n name) last() string {
	if len(n) == 0 {
		return ""
	}
	return n[len(n)-1]
}

// role is what a name says of its value.
type role int

const (
	other     role = iota
	attribute      // imagePullSecret, IMAGE_REGISTRY: about an image, but not one
	mention        // RELATED_IMAGE_PROXY
	holder         // proxyImage, IMAGE_NAME
)

var attributeWords = []string{
	"pull", "policy", "secret", "secrets", "registry", "registries", "prefix", "suffix", "tag", "version",
	"digest", "sha", "format", "type", "dir", "directory", "file", "family", "project", "id", "endpoint",
	"socket", "address", "host", "port", "server", "service", "annotation", "label", "key", "regex", "pattern",
	"repository", "repo", "base", "path",
}

func isImageWord(word string) bool {
	return strings.HasSuffix(word, "image") || word == "images" || word == "img"
}

func (n name) role() role {
	i := slices.IndexFunc(n, isImageWord)
	switch {
	case i < 0:
		return other
	case isImageWord(n.last()):
		return holder
	case slices.Contains(attributeWords, n.last()):
		return attribute
	case i == len(n)-2 && slices.Contains([]string{"name", "ref", "reference", "uri", "url"}, n.last()):
		return holder
	}
	return mention
}
