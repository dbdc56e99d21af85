package imagelock

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/imageref"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// Tags maps a repository to the tag that an operator builds for it. In a rule,
// {tag} is the tag as written, {version} the chart's version and {os} the
// nodes' system, such as ubuntu24.04.
type Tags map[string]string

// Complete applies the rule for an image. Where there is no tag, or the rule
// has a placeholder that nothing fills, the image stays as it is.
func (t Tags) Complete(image, version, system string) (completed string, incomplete bool) {
	ref := imageref.Parse(image)
	rule, ok := t[ref.Repository()]
	if !ok || ref.Digest != "" || (ref.Tag != "") != strings.Contains(rule, "{tag}") {
		return image, ref.Tag == "" && ref.Digest == ""
	}
	ref.Tag = strings.NewReplacer("{tag}", ref.Tag, "{version}", cmp.Or(version, "{version}"), "{os}", cmp.Or(system, "{os}")).Replace(rule)
	if strings.Contains(ref.Tag, "{") {
		return image, true
	}
	return ref.String(), false
}

// Attach sets Images and ImagesFrom on each component of r that has none,
// with what the catalog says of single repositories.
func (l *Lock) Attach(r *recipe.Recipe, catalog *recipe.Catalog) {
	system := systemOf(r)
	for i := range r.Components {
		c := &r.Components[i]
		if !lacksImages(c) {
			continue
		}
		images, from := l.imagesOf(c)
		for i, image := range images {
			ref := imageref.Parse(image.Ref)
			if image.Use == Operand && catalog.IsOnDemand(ref.Repository()) {
				images[i].Use = OnDemand
			}
			if c.Value(catalog.ImageSwitch(ref.Repository())) == false {
				images[i].Use = Disabled
			}
			images[i].Ref = ref.String()
			if image.Incomplete || ref.Tag == "" && ref.Digest == "" {
				images[i].Ref, _ = tagsFor(catalog, ref.Repository()).Complete(ref.String(), c.Version, system)
				images[i].Incomplete = images[i].Ref == ref.String()
			}
		}
		c.Images, c.ImagesFrom = Merge(append(images, c.Images...)), from
	}
}

// onlyCRDs reports whether all that a component's health rules know of it is CRDs, which run no image.
func onlyCRDs(c *recipe.Component) bool {
	return c.Health != nil && len(c.Health.CRDs) > 0 && len(c.Health.Workloads)+len(c.Health.Resources) == 0
}

func tagsFor(catalog *recipe.Catalog, repository string) Tags {
	rule, found := catalog.ImageTag(repository)
	if !found {
		return nil
	}
	return Tags{repository: rule}
}

func lacksImages(c *recipe.Component) bool { return c.ImagesFrom == "" || c.ImagesFrom == Unknown }

// imagesOf gathers a component's chart and manifests. The whole is as well
// known as its least known part.
func (l *Lock) imagesOf(c *recipe.Component) (images []recipe.Image, from string) {
	var keys []Key
	var origins []string
	if key, ok := ChartKey(c); ok {
		keys = append(keys, key)
	} else if onlyCRDs(c) {
		origins = append(origins, Declared)
	} else if c.Source != "" {
		origins = append(origins, Unknown)
	}
	for _, m := range slices.Concat(c.PreManifests, c.Manifests) {
		keys = append(keys, ManifestKey(c, m))
	}
	for _, key := range keys {
		entries, origin := l.serving(key)
		origins = append(origins, origin)
		for _, e := range entries {
			for _, image := range e.Images {
				images = append(images, image.with(c.Values))
			}
		}
	}
	for _, origin := range []string{Unknown, Declared} {
		if slices.Contains(origins, origin) {
			return images, origin
		}
	}
	return images, Rendered
}

// serving returns key's entry. For values that the lock has not seen, such as a
// user's own, what the same pin rendered to with others stands as a declaration.
func (l *Lock) serving(key Key) (entries []Entry, from string) {
	if e := l.Find(key); e != nil {
		return []Entry{*e}, e.From
	}
	from = Unknown
	for _, e := range l.Entries {
		if e.Pin() == key.Pin() && e.Text == key.Text {
			entries, from = append(entries, e), Declared
		}
	}
	return entries, from
}

// with applies the block of the values that the image is set by.
func (i Image) with(values map[string]any) recipe.Image {
	if i.SetBy == "" {
		return i.Image
	}
	block, off := values, false
	for key := range strings.SplitSeq(i.SetBy, ".") {
		block, _ = block[key].(map[string]any)
		off = off || block["enabled"] == false
	}
	if off {
		i.Use = Disabled
	} else if block["enabled"] == true && i.Use == Disabled {
		i.Use = Operand
	}
	if version := block["version"]; version != nil && version != "" {
		ref := imageref.Parse(i.Ref)
		ref.Tag, ref.Digest = fmt.Sprint(version), ""
		if strings.HasPrefix(ref.Tag, "sha256:") {
			ref.Tag, ref.Digest, i.Incomplete = "", ref.Tag, false
		}
		if ref.String() != i.Ref {
			i.Ref, i.Digest = ref.String(), ""
		}
	}
	return i.Image
}

// systemOf is the nodes' system and its release, if the recipe pins both exactly.
func systemOf(r *recipe.Recipe) string {
	var parts []string
	for _, name := range []string{"OS.release.ID", "OS.release.VERSION_ID"} {
		i := slices.IndexFunc(r.Constraints, func(c recipe.Constraint) bool { return c.Name == name })
		if i < 0 || r.Constraints[i].Severity == "warning" || strings.ContainsAny(r.Constraints[i].Value, "<>=!| ") {
			return ""
		}
		parts = append(parts, r.Constraints[i].Value)
	}
	return strings.Join(parts, "")
}
