package audit

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/openvex/go-vex/pkg/vex"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
)

// VEX is the statements of OpenVEX documents. They are applied here and not by
// Grype, which takes the oldest of several and knows a flaw by one name only.
type VEX struct {
	statements []vex.Statement // oldest first, each with its time
	digests    []string
}

// ReadVEX reads any number of documents.
func ReadVEX(paths ...string) (*VEX, error) {
	v := &VEX{}
	for _, file := range paths {
		data, err := yamldoc.ReadFile(file, 16<<20)
		if err != nil {
			return nil, fmt.Errorf("reading the VEX document: %w", err)
		}
		doc, err := vex.Parse(data)
		if err != nil || !strings.HasPrefix(doc.Context, vex.Context) {
			return nil, fmt.Errorf("%s is not OpenVEX 0.2 in JSON, as \"vexctl create\" writes it: %w", file, cmp.Or(err, errors.New("its @context is not "+vex.Context)))
		}
		for i, s := range doc.Statements {
			s.Timestamp = cmp.Or(s.Timestamp, doc.Timestamp)
			if err := checkStatement(&s); err != nil {
				return nil, fmt.Errorf("%s: statement %d: %w", file, i+1, err)
			}
			v.statements = append(v.statements, s)
		}
		v.digests = append(v.digests, oci.Digest(data))
	}
	slices.SortStableFunc(v.statements, func(a, b vex.Statement) int { return a.Timestamp.Compare(*b.Timestamp) })
	return v, nil
}

func checkStatement(s *vex.Statement) error {
	switch {
	case s.Vulnerability.Name == "":
		return errors.New("give its vulnerability a name")
	case len(s.Products) == 0:
		return errors.New("list its products: images as pkg:oci/NAME, or packages")
	case s.Timestamp == nil:
		return errors.New("give it or the document a timestamp, since the newest statement counts")
	}
	return s.Validate()
}

// rulesOut returns the reason, if the newest statement about a flaw of an image clears it.
func (x *VEX) rulesOut(i *Image, v Vulnerability) string {
	// The library takes an empty package for any package.
	purl := cmp.Or(v.PURL, "no purl")
	names, products := append([]string{v.ID}, v.Aliases...), append(productNames(i), purl)
	for _, s := range slices.Backward(x.statements) {
		if !slices.ContainsFunc(names, s.Vulnerability.Matches) ||
			!slices.ContainsFunc(products, func(product string) bool { return s.MatchesProduct(product, purl) }) {
			continue
		}
		switch s.Status {
		case vex.StatusFixed:
			return string(s.Status)
		case vex.StatusNotAffected:
			return string(s.Status) + ": " + cmp.Or(string(s.Justification), clip(s.ImpactStatement))
		}
		return ""
	}
	return ""
}

// productNames are the ways to name an image. Tools differ on whether repository_url ends in the image's name.
func productNames(i *Image) []string {
	names := []string{i.Name + "@" + i.Digest, oci.Hex(i.Digest)}
	for _, tag := range append([]string{""}, i.Tags...) {
		if tag != "" {
			names = append(names, i.Name+":"+tag)
		}
		for _, repository := range []string{i.Name, path.Dir(i.Name)} {
			query := url.Values{"repository_url": {repository}}
			if tag != "" {
				query.Set("tag", tag)
			}
			names = append(names, "pkg:oci/"+path.Base(i.Name)+"@"+url.QueryEscape(i.Digest)+"?"+query.Encode())
		}
	}
	return names
}
