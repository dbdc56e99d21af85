package images

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/imageref"
)

const (
	hostSyntax    = `(?:[a-zA-Z0-9](?:[a-zA-Z0-9.-]*[a-zA-Z0-9])?|\[[0-9a-fA-F:]+\])(?::[0-9]+)?`
	segmentSyntax = `[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*`
	anyDigest     = "sha256:0000000000000000000000000000000000000000000000000000000000000000"
)

var (
	// syntax is the distribution specification's grammar.
	syntax = regexp.MustCompile(`^(?:` + hostSyntax + `/)?` + segmentSyntax + `(?:/` + segmentSyntax + `)*` +
		`(?::\w[\w.-]{0,127})?(?:@(?:sha256:[0-9a-f]{64}|sha512:[0-9a-f]{128}))?$`)
	versionTag   = regexp.MustCompile(`^v\d+\.\d|\d\.\d+\.\d|^latest$`)
	registryHost = regexp.MustCompile(`registry|docker|quay|harbor|artifactory|jfrog|pkg\.dev$|cr\.|ocir\.|^localhost|:\d+$`)
	port         = regexp.MustCompile(`^\d{2,5}$`)
)

func valid(s string) bool {
	return len(s) < 512 && syntax.MatchString(s) && imageref.Parse(s).Path == strings.ToLower(imageref.Parse(s).Path)
}

func hasRegistry(s string) bool {
	host, _, ok := strings.Cut(s, "/")
	return ok && (strings.ContainsAny(host, ".:") || host == "localhost")
}

// evidence is how strongly the surroundings of a text say that it is an image.
// The weaker they are, the more the text must look like one.
type evidence int

const (
	shaped    evidence = iota // nothing but the text itself
	mentioned                 // its name has the word image in it
	named                     // its name says that it is an image
	certain                   // it is a container's image
)

func evidenceOf(n name) evidence {
	switch n.role() {
	case holder:
		return named
	case mention:
		return mentioned
	default:
		return shaped
	}
}

func (e evidence) admits(s string) bool {
	if !strings.ContainsAny(s, ":/") && e != certain || !valid(s) {
		return false
	}
	ref, hosted, nested := imageref.Parse(s), hasRegistry(s), strings.Contains(s, "/")
	switch {
	case e == certain || ref.Digest != "":
		return true
	case slices.Contains([]string{"github.com", "gitlab.com", "bitbucket.org"}, ref.Registry):
		return false
	case !hosted && strings.Count(ref.Path, "/") > 1 && (e < named || ref.Tag == ""):
		return false // Docker Hub has no such path, though a local registry may
	case ref.Tag == "":
		return !isFile(s) && (e == named || e == mentioned && hosted && strings.Contains(ref.Path, "/"))
	case !nested && port.MatchString(ref.Tag) && (strings.Contains(s, ".") || ref.Path == "library/localhost" || e < named && len(ref.Tag) > 3):
		return false // an address
	case e >= mentioned:
		return true
	case hosted && registryHost.MatchString(ref.Registry):
		return !isFile(s)
	case hosted && strings.Contains(ref.Path, "/") && strings.ContainsAny(ref.Tag, "0123456789"):
		return !isFile(s) && !isFile(ref.Path)
	}
	// What is left may be a label, a taint or a resource: nvidia.com/gpu:1.
	return nested && !isFile(ref.Path) && !strings.Contains(ref.Path, ".") && !strings.HasSuffix(ref.Registry, "kubernetes.io") &&
		versionTag.MatchString(ref.Tag)
}

func isFile(s string) bool {
	return slices.Contains([]string{
		".png", ".jpg", ".jpeg", ".svg", ".gif", ".ico", ".webp", ".iso", ".img", ".qcow2",
		".tar", ".gz", ".tgz", ".yaml", ".yml", ".json", ".go", ".py", ".sh", ".sock", ".git",
	}, path.Ext(s))
}

// word is a piece of free text, with what the piece before it says of it.
type word struct {
	text     string
	evidence evidence
}

// wordsOf splits a value that may be a list, a script or a file of settings.
func wordsOf(s string, n name) []word {
	isGap := func(c rune) bool { return strings.ContainsRune(" \t\r\n,;=\"'`()[]", c) }
	if !strings.ContainsFunc(s, isGap) {
		return []word{{s, evidenceOf(n)}}
	}
	var words []word
	for line := range strings.Lines(s) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "#") || strings.HasPrefix(line, "//") {
			continue
		}
		before := ""
		for text := range strings.FieldsFuncSeq(line, isGap) {
			if text == ":" {
				continue
			}
			// Prose mentions images too, so no name here vouches for a bare path.
			if strings.Contains(text, ":") && !strings.Contains(text, "$") {
				words = append(words, word{text, min(mentioned, max(evidenceOf(n), evidenceOf(nameOf(before))))})
			}
			before = text
		}
	}
	return words
}
