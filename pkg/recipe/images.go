package recipe

import (
	"maps"
	"slices"
)

// ImageTags maps an image's repository to the way that its operator completes the tag.
func (c *Catalog) ImageTags() map[string]string {
	tags := map[string]string{}
	for _, entry := range c.imageRules("imageTags") {
		maps.Copy(tags, entry.ImageTags)
	}
	return tags
}

// ImageTag is what ImageTags has for one repository. It reads less of the registry.
func (c *Catalog) ImageTag(repository string) (rule string, found bool) {
	for _, entry := range slices.Backward(c.imageRules(repository)) {
		rule, found = entry.ImageTags[repository]
		if found {
			break
		}
	}
	return rule, found
}

// OnDemandImages lists the repositories that an operator starts only when
// something asks for them, so that a healthy cluster need not run them.
func (c *Catalog) OnDemandImages() []string {
	var repositories []string
	for _, entry := range c.imageRules("onDemandImages") {
		repositories = append(repositories, entry.OnDemandImages...)
	}
	return repositories
}

// IsOnDemand reports whether OnDemandImages has a repository. It reads less of the registry.
func (c *Catalog) IsOnDemand(repository string) bool {
	return slices.ContainsFunc(c.imageRules(repository), func(entry *registryEntry) bool {
		return slices.Contains(entry.OnDemandImages, repository)
	})
}

// ImageSwitch is the dotted path of a value that, where it is false, keeps a
// repository's images from running; or "".
func (c *Catalog) ImageSwitch(repository string) string {
	for _, entry := range c.imageRules(repository) {
		if path := entry.ImageSwitches[repository]; path != "" {
			return path
		}
	}
	return ""
}

// imageRules are the registry's entries whose rules may have a word, by name. One that
// says nothing of its images borrows the embedded entry's rules, as it does the
// embedded lock's images.
func (c *Catalog) imageRules(word string) []*registryEntry {
	entries := map[string]*registryEntry{}
	for name, listed := range c.registry {
		if !listed.mayHaveRule(word) {
			continue
		}
		entry := listed.entry()
		if entry.ImageTags == nil && entry.OnDemandImages == nil && entry.ImageSwitches == nil && !entry.embedded {
			entry = embeddedEntry(name)
		}
		entries[name] = entry
	}
	var sorted []*registryEntry
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		sorted = append(sorted, entries[name])
	}
	return sorted
}
