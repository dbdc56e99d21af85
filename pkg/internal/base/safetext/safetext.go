// Package safetext keeps other people's text inert where we write it.
package safetext

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Terminal spells out control and formatting characters, line breaks included,
// so that s can neither move the cursor, forge a line nor command a CI runner.
func Terminal(s string) string { return withoutCommands(spelled(s)) }

// GitHub's runner obeys a line that starts with ::NAME, however it is indented.
// It and Azure's obey ##[NAME] and ##vso[NAME] anywhere in a line.
var (
	commandAtStart = regexp.MustCompile(`(?m)^(\p{Zs}*):(:[A-Za-z])`)
	commandWithin  = strings.NewReplacer("##[", `#\x23[`, "##vso[", `#\x23vso[`)
)

func withoutCommands(lines string) string {
	if strings.Contains(lines, "::") {
		lines = commandAtStart.ReplaceAllString(lines, `$1\x3a$2`)
	}
	return commandWithin.Replace(lines)
}

func spelled(s string) string {
	var out strings.Builder
	for _, r := range s {
		if unicode.IsGraphic(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return out.String()
}

// Lines is Terminal for a text whose line breaks are wanted.
func Lines(s string) string {
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		lines[i] = Terminal(line)
	}
	return strings.Join(lines, "\n")
}

// Markdown returns s as a code span that is also safe in a table cell. Escaping
// is not enough: GitHub makes links of addresses, @names and #numbers in any
// text that is not code.
func Markdown(s string) string {
	if s == "" {
		return ""
	}
	// A table splits its cells before it reads code spans, and renderers
	// disagree on a backslash before the bar, so the bar becomes its look-alike.
	s = strings.ReplaceAll(Terminal(s), "|", "\u2223")
	fence := "`"
	for strings.Contains(s, fence) {
		fence += fence
	}
	if fence != "`" {
		s = " " + s + " "
	}
	return fence + s + fence
}

// Shell quotes s as one word of a POSIX shell command.
func Shell(s string) string {
	plain := func(r rune) bool {
		return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-./:@=+,", r))
	}
	if s != "" && strings.TrimFunc(s, plain) == "" {
		return s
	}
	return "'" + strings.ReplaceAll(Terminal(s), "'", `'\''`) + "'"
}

// Width is the number of columns that text output keeps within.
const Width = 80

// Wrap returns lead and then s, made safe for a terminal and broken at spaces
// to fit Width. Later lines are indented as far as lead is long. A word that
// fits no line, such as a digest or a path, stays whole so that it can be copied.
func Wrap(lead, s string) string {
	indent := utf8.RuneCountInString(lead)
	var out strings.Builder
	out.WriteString(lead)
	column := indent
	for i, word := range words(Terminal(s), Width-indent) {
		size := utf8.RuneCountInString(word)
		switch {
		case i > 0 && column+1+size > Width:
			out.WriteString("\n" + strings.Repeat(" ", indent))
			column = indent
		case i > 0:
			out.WriteByte(' ')
			column++
		}
		out.WriteString(word)
		column += size
	}
	return withoutCommands(strings.TrimRight(out.String(), " ")) + "\n"
}

var wordOrQuote = regexp.MustCompile(`\(?'[^']+'\S*|\(?"[^"]+"\S*|\S+`)

// words keeps a quotation, which is often a command to copy, in one piece if it fits a line.
func words(s string, room int) []string {
	var all []string
	for _, piece := range wordOrQuote.FindAllString(s, -1) {
		if len(piece) <= room {
			all = append(all, piece)
		} else {
			all = append(all, strings.Fields(piece)...)
		}
	}
	return all
}

// Message wraps an error's lines, but not the indented ones: they are commands or lists.
func Message(lead, message string) string {
	var out strings.Builder
	for line := range strings.Lines(message) {
		if line = strings.TrimSuffix(line, "\n"); strings.HasPrefix(line, " ") {
			out.WriteString(Terminal(line) + "\n")
		} else {
			out.WriteString(Wrap(lead, line))
		}
		lead = ""
	}
	return out.String()
}
