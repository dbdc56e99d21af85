// Package skim finds its way in a file of the embedded catalog without parsing
// it, so that a command parses only the parts that it uses. It knows only block
// YAML with an indent of two. That is sound for the embedded files because tests
// compare what it finds with a full parse; it is not for a user's files.
package skim

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
)

// Block returns the lines below a heading, such as "  criteria:", that are
// indented further than it is.
func Block(text, heading string) (block string, found bool) {
	_, rest, found := strings.Cut(text, "\n"+heading+"\n")
	end := 0
	for line := range strings.Lines(rest) {
		if indentOf(line) <= indentOf(heading) && !isBlank(line) {
			break
		}
		end += len(line)
	}
	return rest[:end], found
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

func isBlank(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || line[0] == '#'
}

// Value returns the word that one of a block's own keys has, or "". The block
// is a mapping, or a list's item that is one.
func Value(block, key string) string {
	depth := -1
	for line := range strings.Lines(block) {
		if isBlank(line) {
			continue
		}
		field := strings.TrimLeft(line, " -")
		indent := len(line) - len(field)
		if depth < 0 {
			depth = indent
		}
		name, value, _ := strings.Cut(field, ":")
		if indent == depth && name == key {
			value, _, _ = strings.Cut(value, " #")
			return strings.Trim(value, " \r\n\"'")
		}
	}
	return ""
}

// Item is the text of one item of a list, from its dash on.
type Item struct {
	Text string
	Line int // in the file
}

// Items splits the list under a top-level heading, such as "entries:".
func Items(text, heading string) []Item {
	text = strings.ReplaceAll(text, "\r\n", "\n") // as git may check it out
	before, _, _ := strings.Cut(text, "\n"+heading+"\n")
	line := strings.Count(before, "\n") + 3
	block, _ := Block(text, heading)
	var items []Item
	for block != "" {
		end := strings.Index(block, "\n"+dash) + 1
		if end == 0 {
			end = len(block)
		}
		if strings.HasPrefix(block, dash) {
			items = append(items, Item{block[:end], line})
		}
		line += strings.Count(block[:end], "\n")
		block = block[end:]
	}
	return items
}

const dash = "  - "

// Parse returns the item as a parse of the whole file would have it.
func (i Item) Parse(file string) (*yaml.Node, error) {
	list, err := yamldoc.Parse(file, []byte(i.Text))
	if err != nil {
		return nil, yamldoc.Errorf(file, i.Line, "this item is not YAML by itself (%v); write it without aliases to other items", err)
	}
	moveDown(list, i.Line-1)
	return list.Content[0], nil
}

func moveDown(node *yaml.Node, lines int) {
	node.Line += lines
	for _, child := range node.Content {
		moveDown(child, lines)
	}
}
