package nccl

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"
)

// dockerPart is the length at which Docker cuts a line into several entries.
const dockerPart = 16 << 10

var (
	colourCode = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`)
	criHeader  = regexp.MustCompile(`^\d{4}-\S+ (stdout|stderr) ([PF]) ?`)
)

// entry is a line of a JSON log, under the names that Docker, stern, journald, Loki and Cloud Logging give it.
type entry struct {
	Log, Message, Msg, Line, TextPayload *string
}

// printed undoes what collectors do to a program's output, other than to put a prefix before each line.
func printed(log string) string {
	var out strings.Builder
	parts := map[string][]byte{} // by stream
	for line := range strings.Lines(log) {
		line = fromJSON(line)
		if header := criHeader.FindStringSubmatch(line); header != nil {
			stream, partial := header[1], header[2] == "P"
			parts[stream] = append(parts[stream], strings.TrimRight(line[len(header[0]):], "\r\n")...)
			if partial {
				continue
			}
			line = string(parts[stream]) + "\n"
			delete(parts, stream)
		}
		if strings.Contains(line, "\x1b") {
			line = colourCode.ReplaceAllString(line, "")
		}
		out.WriteString(line)
	}
	return out.String()
}

// fromJSON returns the text of a JSON log's entry, and any other line as it is.
func fromJSON(line string) string {
	start := strings.Index(line, `{"`)
	if start < 0 {
		return line
	}
	var e entry
	err := json.Unmarshal([]byte(line[start:]), &e)
	text := cmp.Or(e.Log, e.Message, e.Msg, e.Line, e.TextPayload)
	switch {
	case err != nil || text == nil:
		return line
	case strings.HasSuffix(*text, "\n") || len(*text) == dockerPart:
		return *text
	}
	return *text + "\n"
}
