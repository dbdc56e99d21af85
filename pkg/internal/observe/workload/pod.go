package workload

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/imageref"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/scheduling"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// podSet is the pods of one template.
type podSet struct {
	*template
	line     int
	requests snapshot.Resources
	// labels has those that the workload's controller adds, too.
	labels map[string]string
	// count is the pods that the gang needs, and wanted all that are made.
	count, wanted int64
	// endsFirst is set for the pods of one of the gang's stages.
	endsFirst bool

	placing
	admitting
}

func (s *podSet) extra() int64 {
	if s.endsFirst {
		return 0
	}
	return max(0, s.wanted-s.count)
}

// addPods reads a template, and returns the unit for those of its pods that the gang needs.
func (g *gang) addPods(t *template, needed, wanted int64) unit {
	set := &podSet{template: t, wanted: wanted, requests: t.Spec.requests(), labels: map[string]string{}}
	for key, label := range t.Metadata.Labels {
		set.labels[key] = label.value
	}
	if len(t.Spec.Containers) == 0 {
		g.note("no-container", 0, "", "")
		g.unplaceable = true
	}
	for _, c := range slices.Concat(t.Spec.Containers, t.Spec.InitContainers) {
		set.line = cmp.Or(set.line, c.Name.line, c.Image.line)
		g.readImage(c)
		g.readResources(c.Resources)
		for _, env := range c.Env {
			g.readString(env.Value)
		}
	}
	set.line = cmp.Or(set.line, g.record.Line)
	g.readResources(t.Spec.Resources)
	g.readStrings(t.Metadata.Labels, t.Metadata.Annotations, t.Spec.NodeSelector)
	g.sets = append(g.sets, set)
	return unit{copies: needed, set: set}
}

func (g *gang) readString(t text) {
	if t.bare {
		g.note("not-a-string", t.line, "", t.value)
	}
}

func (g *gang) readStrings(lists ...map[string]text) {
	for _, list := range lists {
		for _, t := range list {
			g.readString(t)
		}
	}
}

var placeholder = regexp.MustCompile(`[$<>{}]|(?i:(^|[/:])your[-_]|\b(change|replace)[-_]?me\b)|\b[A-Z]+(_[A-Z]+)+\b`)

func (g *gang) readImage(c container) {
	image := c.Image
	ref := imageref.Parse(image.value)
	switch {
	case image.value == "":
		g.note("no-image", c.Name.line, "", "")
	case placeholder.MatchString(image.value):
		g.note("image-placeholder", image.line, "", image.value)
	case !ref.Valid():
		g.note("image-invalid", image.line, "", image.value)
	case ref.Digest == "" && (ref.Tag == "" || ref.Tag == "latest" || strings.HasPrefix(ref.Tag, "latest-")):
		g.note("image-latest", image.line, "", image.value)
	}
}

var (
	builtinResource = regexp.MustCompile(`^(cpu|memory|ephemeral-storage|hugepages-\d+[KMG]i)$`)
	deviceResource  = regexp.MustCompile(`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?/[A-Za-z0-9]([-\w.]*[A-Za-z0-9])?$`)
)

func (g *gang) readResources(r requirements) {
	for _, list := range []map[string]text{r.Requests, r.Limits} {
		for name, quantity := range list {
			device := deviceResource.MatchString(name)
			thousandths, ok := amountOf(cpu, quantity.value)
			switch {
			case markdownLink.MatchString(name): // noted with the other keys
			case !device && !builtinResource.MatchString(name):
				g.note("resource-name", quantity.line, "", name)
			case !ok || device && thousandths%1000 != 0 && thousandths != scheduling.Endless:
				g.note("resource-quantity", quantity.line, "", quantity.value)
				g.unplaceable = true
			}
		}
	}
	limits := r.limits()
	for name, request := range amounts(r.Requests) {
		limit, limited := limits[name]
		if limited && request > limit || deviceResource.MatchString(name) && request != limit {
			g.note("resource-limit", r.Requests[name].line, "", name)
		}
	}
}

// env returns a variable as the first container that has it sets it. It is not
// known if it comes, or may come, from another object.
func (p *podSpec) env(name string) (value text, known bool) {
	known = true
	for _, c := range p.Containers {
		for _, env := range slices.Backward(c.Env) {
			if env.Name == name {
				return env.Value, env.ValueFrom == nil
			}
		}
		known = known && len(c.EnvFrom) == 0
	}
	return text{}, known
}

// readInterfaces holds the pods' NCCL_SOCKET_IFNAME against each other and against their network.
func (g *gang) readInterfaces() {
	const variable = "NCCL_SOCKET_IFNAME"
	var first text
	for _, set := range g.sets {
		if name, _ := set.Spec.env(variable); first.value == "" {
			first = name
		}
	}
	for _, set := range g.sets {
		name, known := set.Spec.env(variable)
		switch {
		case !known || name.value == first.value || set.helper:
		case name.value == "" && set.requests[gpu] == 0:
			g.note("interface-unset", set.line, strconv.Itoa(first.line), "")
		default:
			g.note("interface-differs", cmp.Or(name.line, set.line), strconv.Itoa(first.line), "")
		}
		if onlyOnHost(name.value) && !set.Spec.HostNetwork && !set.hasMoreNetworks() {
			g.note("host-interface", name.line, "", name.value)
		}
	}
}

// onlyOnHost reports whether a value of NCCL_SOCKET_IFNAME, a list of prefixes,
// matches neither of the two interfaces that every pod has.
func onlyOnHost(value string) bool {
	own := "eth0"
	return value != "" && value[0] != '^' && !slices.ContainsFunc(strings.Split(strings.TrimPrefix(value, "="), ","), func(prefix string) bool {
		return strings.HasPrefix(own, prefix) || prefix == "lo"
	})
}

func (s *podSet) hasMoreNetworks() bool {
	return s.Metadata.Annotations[multusNetworks].line != 0 || s.Metadata.Annotations[gkeInterfaces].line != 0
}
