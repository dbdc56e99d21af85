package snapshot

import (
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

func (n member) showsAny(signs []recipe.Sign, server string) bool {
	return slices.ContainsFunc(signs, func(sign recipe.Sign) bool { return n.shows(sign, server) })
}

func (n member) shows(sign recipe.Sign, server string) bool {
	allows := func(pattern, text string) bool { return pattern == "" || fits(pattern, text) }
	return allows(sign.Provider, n.group.Provider) && allows(sign.Kubelet, n.group.Kubelet) &&
		allows(sign.Server, server) && allows(sign.OSImage, n.group.OSImage) &&
		(sign.Label == "" || hasLabel(n.Labels, sign.Label) || hasLabel(n.group.Labels, sign.Label)) &&
		(sign.Taint == "" || slices.ContainsFunc(n.Taints, func(t Taint) bool { return fitsPair(sign.Taint, t.Key, t.Value) }))
}

func hasLabel(labels map[string]string, pattern string) bool {
	key, _, _ := strings.Cut(pattern, "=")
	if !strings.Contains(key, "*") {
		value, has := labels[key]
		return has && fitsPair(pattern, key, value)
	}
	for key, value := range labels {
		if fitsPair(pattern, key, value) {
			return true
		}
	}
	return false
}

// fitsPair takes KEY, or KEY=VALUE.
func fitsPair(pattern, key, value string) bool {
	keys, values, hasValue := strings.Cut(pattern, "=")
	return fits(keys, key) && (!hasValue || fits(values, value))
}

// fits lets a * stand for any text. That of path.Match would stop at a slash.
func fits(pattern, text string) bool {
	head, rest, starred := strings.Cut(pattern, "*")
	text, ok := strings.CutPrefix(text, head)
	if !starred || !ok {
		return ok && text == ""
	}
	for {
		part, later, more := strings.Cut(rest, "*")
		if !more {
			return strings.HasSuffix(text, part)
		}
		_, text, ok = strings.Cut(text, part)
		if !ok {
			return false
		}
		rest = later
	}
}
