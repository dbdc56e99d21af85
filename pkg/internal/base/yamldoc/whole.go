package yamldoc

import (
	"bytes"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// YAML that is cut at a line's end is still YAML. The two marks are comments,
// so that earlier releases read the file, and a tool that drops one drops both.
const (
	firstLine = `# Written by aicr. Without the last line, "# end", it was cut short.`
	lastLine  = "# end"
)

// MarshalWhole is Marshal between the two lines that [CheckWhole] looks for.
func MarshalWhole(v any) ([]byte, error) {
	body, err := Marshal(v)
	if err != nil {
		return nil, err
	}
	return slices.Concat([]byte(firstLine+"\n"), body, []byte(lastLine+"\n")), nil
}

// CheckWhole refuses a file that has the first of those lines and not the last.
// remedy says how to get the file again.
func CheckWhole(file string, data []byte, remedy string) error {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // the parser reports bad text
	if !bytes.Contains(text, []byte(firstLine)) || bytes.Contains(text, []byte("\n"+lastLine)) || bytes.Contains(text, []byte("\r"+lastLine)) {
		return nil
	}
	return Errorf(file, 0, "it was cut short: its last line, %q, is missing; %s, or remove its first line if you shortened it on purpose", lastLine, remedy)
}
