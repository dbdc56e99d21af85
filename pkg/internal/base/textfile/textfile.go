// Package textfile reads the small files that a user names, such as keys and
// certificates, and says what a file is when it is the wrong one.
package textfile

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read returns a file of at most 1 MiB as UTF-8 without a byte order mark.
// Windows PowerShell's ">" writes UTF-16.
func Read(path string) ([]byte, error) { return ReadUpTo(path, 1<<20) }

// ReadUpTo is Read with another limit.
func ReadUpTo(path string, maxBytes int) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, int64(maxBytes)+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxBytes {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB; check that it is the right file", path, maxBytes>>20)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}

// WebPage is the Kind of HTML, which a login or a link to a file's page saves
// in place of the file.
const WebPage = "a web page"

// Kind names what begins with these bytes, if it is something that people
// often give by mistake. Otherwise it returns "".
func Kind(start []byte) string {
	mediaType, _, _ := strings.Cut(http.DetectContentType(bytes.TrimPrefix(start, []byte("\ufeff"))), ";")
	switch {
	case len(start) == 0:
		return "empty"
	case mediaType == "text/html", mediaType == "text/xml" && bytes.Contains(start, []byte("<html")):
		return WebPage
	case mediaType == "application/x-gzip":
		return "a gzip file"
	case mediaType == "application/zip":
		return "a zip file"
	case bytes.HasPrefix(start, []byte("version https://git-lfs")):
		return "Git LFS's stand-in for a file"
	}
	return ""
}
