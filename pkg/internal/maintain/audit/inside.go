package audit

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// inside is what Syft and Grype found in one digest.
type inside struct {
	platforms       []string
	packages        int
	matched         bool
	vulnerabilities []Vulnerability
	gaps            []Gap
}

func (a *Auditor) lookInside(ctx context.Context, j *job) inside {
	db := a.Grype.Database
	if db.Built.IsZero() { // so gigabytes would be pulled for nothing
		return inside{gaps: []Gap{{What: "not scanned, for lack of a database"}}}
	}
	platforms, several, err := a.platformsOf(ctx, j)
	if err != nil {
		return inside{gaps: []Gap{{What: "not scanned", Detail: err.Error()}}}
	}
	var in inside
	if several {
		in.platforms = platforms
	}
	for _, platform := range platforms {
		if gap := a.match(ctx, j.Target, platform, &in); gap != nil {
			in.gaps = append(in.gaps, *gap)
		}
	}
	slices.SortFunc(in.vulnerabilities, order)
	if db.Old && in.matched {
		in.gaps = append(in.gaps, Gap{What: "the database is too old"})
	}
	return in
}

// platformsOf returns the wanted ones of an index, or the one that an image is for.
func (a *Auditor) platformsOf(ctx context.Context, j *job) (platforms []string, several bool, err error) {
	var index v1.IndexManifest
	if err := json.Unmarshal(j.manifest.Raw, &index); err != nil {
		return nil, false, err
	}
	if len(index.Manifests) == 0 {
		var own v1.Platform
		config, err := j.repo.Blob(ctx, j.manifest.Config)
		if err == nil {
			err = json.Unmarshal(config, &own)
		}
		return []string{own.String()}, false, err
	}
	for _, child := range index.Manifests {
		p := child.Platform
		if p == nil || slices.Contains(platforms, p.String()) {
			continue
		}
		if len(a.Platforms) == 0 && p.OS == "linux" || slices.Contains(a.Platforms, p.String()) || slices.Contains(a.Platforms, p.OS+"/"+p.Architecture) {
			platforms = append(platforms, p.String())
		}
	}
	if len(platforms) == 0 {
		return nil, true, fmt.Errorf("it has no image for %s; name one of its own with --platform", cmp.Or(strings.Join(a.Platforms, " or "), "Linux"))
	}
	return platforms, true, nil
}

// match adds one platform's packages and flaws, or returns why it cannot.
func (a *Auditor) match(ctx context.Context, t Target, platform string, into *inside) *Gap {
	scanner, err := a.Scanner.For(platform)
	if err != nil {
		return &Gap{What: "not scanned", Detail: err.Error()}
	}
	sbom, err := scanner.Scan(ctx, t.Ref, t.From)
	if err != nil {
		return &Gap{What: "not scanned", Detail: strings.TrimSpace(err.Error())}
	}
	if sbom.Packages == 0 {
		return &Gap{What: "Syft found no package in it, so there was nothing to look up"}
	}
	into.packages += sbom.Packages
	found, err := a.Grype.Match(ctx, sbom.CycloneDX)
	if err != nil {
		return &Gap{What: "Grype failed", Detail: err.Error()}
	}
	into.matched = true
	earlier := into.vulnerabilities
	for _, v := range found {
		if !slices.ContainsFunc(earlier, func(o Vulnerability) bool { return o.ID == v.ID && o.Package == v.Package && o.Version == v.Version }) {
			into.vulnerabilities = append(into.vulnerabilities, v)
		}
	}
	return nil
}
