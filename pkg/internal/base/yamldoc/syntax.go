package yamldoc

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

var libraryPrefix = regexp.MustCompile(`^(?:yaml: )?(?:line (\d+): )?`)

var unknownAnchor = regexp.MustCompile(`unknown anchor '(.*)' referenced`)

// located moves the line number out of one of the library's messages.
func located(file, message string) *Error {
	m := libraryPrefix.FindStringSubmatch(message)
	line, _ := strconv.Atoi(m[1])
	return &Error{File: file, Line: line, Message: message[len(m[0]):]}
}

// syntaxError names the usual causes that the eye does not catch. The library
// may report a line next to the one at fault, and reports none for the first.
func syntaxError(file string, data []byte, err error) error {
	e := located(file, err.Error())
	anchor := unknownAnchor.FindStringSubmatch(e.Message)
	if anchor != nil {
		// The library's message has the name, which may be a password that starts with *.
		line := lineAt(data, bytes.Index(data, []byte("*"+anchor[1])))
		return Errorf(file, line, "not valid YAML: a value starts with *, and no anchor has that name; put it in quotes")
	}
	if strings.Contains(e.Message, "UTF-8") || strings.Contains(e.Message, "invalid Unicode character") && e.Line == 0 {
		return Errorf(file, NotUTF8(data), "not UTF-8 text, but perhaps Windows-1252; save it as UTF-8")
	}
	if strings.Contains(e.Message, "incompatible YAML document") {
		return Errorf(file, lineAt(data, bytes.Index(data, []byte("%YAML"))), "only %%YAML 1.1 can be declared, as for Helm; remove this line")
	}
	if strings.Contains(e.Message, "expected <document start>") {
		return Errorf(file, e.Line+1, "not valid YAML: more follows the end of a document; put a line of --- between two, also if they are JSON")
	}
	e.Message = "not valid YAML: " + e.Message
	lines := bytes.SplitN(data, []byte("\n"), e.Line+2)
	for i := max(e.Line-2, 0); i < min(e.Line+1, len(lines)); i++ {
		var hint string
		switch line := bytes.TrimLeft(lines[i], " "); {
		case bytes.HasPrefix(line, []byte("\t")):
			hint = "indent with spaces, not tabs"
		case bytes.HasPrefix(line, []byte("```")):
			hint = "remove the Markdown fence"
		case bytes.Contains(line, []byte(": >=")):
			hint = "put a value that starts with > in quotes"
		case bytes.ContainsRune(line, '\u00a0'):
			hint = "replace the no-break space with a plain one"
		default:
			continue
		}
		return Errorf(file, i+1, "%s; %s", e.Message, hint)
	}
	return e
}

// CheckMerged refuses a text with Git's conflict markers. In a list or a template they would pass for values.
func CheckMerged(file string, data []byte) error {
	const marker = "<<<<<<< "
	at := 0
	if !bytes.HasPrefix(data, []byte(marker)) {
		at = bytes.Index(data, []byte("\n"+marker))
	}
	if at < 0 {
		return nil
	}
	return Errorf(file, lineAt(data, at+1), "Git's conflict markers start here; finish the merge")
}

// NotUTF8 returns the first line that is in another encoding, or 0.
func NotUTF8(data []byte) int {
	number := 0
	for line := range bytes.Lines(data) {
		number++
		if !utf8.Valid(line) {
			return number
		}
	}
	return 0
}

// lineAt is the line of an offset, or 0 for one that was not found.
func lineAt(data []byte, offset int) int {
	if offset < 0 {
		return 0
	}
	return bytes.Count(data[:offset], []byte("\n")) + 1
}
