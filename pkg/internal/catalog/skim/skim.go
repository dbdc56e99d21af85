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

// Field returns the lines of a key, given with its indent as in "    imageTags:",
// and of its value. It gives "" if the text has no such key below its first line.
func Field(text, key string) string {
	start := strings.Index(text, "\n"+key)
	if start < 0 {
		return ""
	}
	text = text[start+1:]
	end := 0
	for line := range strings.Lines(text) {
		if end > 0 && indentOf(line) <= indentOf(key) && !isBlank(line) {
			break
		}
		end += len(line)
	}
	return text[:end]
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

func isBlank(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || line[0] == '#'
}

// Item is the text of one item of a list, from its dash on.
type Item struct {
	Text string
	Line int // in the file
}

// Items splits the list under a top-level key, such as "entries:".
func Items(text, key string) []Item {
	before, _, _ := strings.Cut(text, "\n"+key)
	line := strings.Count(before, "\n") + 2
	block := Field(text, key)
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

// Value returns the word that one of the item's own keys has, or "".
func (i Item) Value(key string) string {
	value, found := strings.CutPrefix(i.Text, dash+key+":")
	if !found {
		_, value, _ = strings.Cut(i.Text, "\n    "+key+":")
	}
	value, _, _ = strings.Cut(value, "\n")
	value, _, _ = strings.Cut(value, " #")
	return strings.Trim(value, " \r\"'")
}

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
