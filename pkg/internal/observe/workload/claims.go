package workload

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/scheduling"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

const (
	claimClass     = "spec.storageClassName"
	claimDeletedAt = "metadata.deletionTimestamp"
	// noProvisioner is that of a class whose volumes are all made by hand.
	noProvisioner = "kubernetes.io/no-provisioner"
)

var defaultClassMarks = []string{
	"metadata.annotations.storageclass.kubernetes.io/is-default-class", "metadata.annotations.storageclass.beta.kubernetes.io/is-default-class",
}

// mounts is who mounts a claim.
type mounts struct {
	line int
	pods int64
	// hosts are the nodes that those pods are pinned to, with "" for any.
	hosts map[string]bool
}

// readClaims holds each claim that the pods mount against how many mount it.
func (g *gang) readClaims() {
	all := map[string]*mounts{}
	g.newClaims = snapshot.Resources{}
	for _, set := range g.sets {
		own := map[string]bool{}
		for _, v := range set.Spec.Volumes {
			if name := v.Claim.Name; name.value != "" && !own[name.value] {
				own[name.value] = true
				m := cmp.Or(all[name.value], &mounts{line: name.line, hosts: map[string]bool{}})
				m.pods, all[name.value] = scheduling.Plus(m.pods, set.wanted), m
				m.hosts[cmp.Or(set.Spec.NodeName, set.Spec.NodeSelector[hostname].value)] = true
			}
		}
		needed := set.count
		if g.record.TakeTurns {
			needed = 1
		}
		for _, v := range set.Spec.Source.at("volumes").items() {
			if !g.exists() { // else its pods have theirs
				g.readClaimTemplate(v.at("name").text(), v.at("ephemeral", "volumeClaimTemplate"), needed)
			}
		}
	}
	for name, m := range all {
		g.readClaim(name, m)
	}
	if g.Kind.value == "StatefulSet" {
		g.readStatefulClaims()
	}
	g.readClaimQuotas()
}

func (g *gang) readClaim(name string, m *mounts) {
	namespace := g.Metadata.Namespace
	claim, found := g.inventories[claims].find(namespace, name)
	name = namespace + "/" + name
	switch {
	case found:
	case g.read(claims, scheduling.Manifest, m.line).complete():
		g.note("claim-missing", m.line, "", name)
		return
	default:
		if g.offline && m.pods > 1 {
			g.note("claim-unseen", m.line, "", name)
		}
		return
	}
	if claim.Fields[claimDeletedAt] != "" {
		g.note("claim-deleted", m.line, "", name)
	}
	modes := slices.Collect(maps.Values(below(claim, "spec.accessModes")))
	many := slices.Contains(modes, "ReadWriteMany")
	onOneNode := len(m.hosts) == 1 && !m.hosts[""] && slices.Contains(modes, "ReadWriteOnce")
	if m.pods > 1 && !many && !onOneNode && !slices.Contains(modes, "ReadOnlyMany") {
		g.note("claim-not-shared", m.line, "", name)
	}
	if claim.Fields["status.phase"] != "Bound" {
		class, named := claim.Fields[claimClass]
		g.readClass(name, m.line, class, named, many)
	}
}

// readClaimTemplate reads one from which n claims will be made.
func (g *gang) readClaimTemplate(name string, template tree, n int64) {
	if !template.given() || n <= 0 {
		return
	}
	class, size := template.at("spec", "storageClassName"), template.at("spec", "resources", "requests", "storage")
	g.readClass(name, template.line(), class.text(), class.given(), false)
	g.addClaims(size.text(), size.line(), n)
}

// readStatefulClaims reads those that a StatefulSet has already, and its templates for the rest.
func (g *gang) readStatefulClaims() {
	for _, template := range g.source.at("spec", "volumeClaimTemplates").items() {
		name, first, replicas := template.at("metadata", "name").text(), g.source.at("spec", "ordinals", "start").number(), g.sets[0].wanted
		lacking := replicas
		for _, claim := range g.inventories[claims].objects {
			suffix, ours := strings.CutPrefix(claim.Name, name+"-"+g.Metadata.Name+"-")
			ordinal, err := strconv.ParseInt(suffix, 10, 32)
			if ours && err == nil && claim.Namespace == g.Metadata.Namespace && first <= ordinal && ordinal < first+replicas {
				lacking--
				g.readClaim(claim.Name, &mounts{line: template.line(), pods: 1})
			}
		}
		g.readClaimTemplate(name, template, lacking)
	}
}

// readClass notes a claim for which no volume will be made. One that names no class, not even "", gets the default.
func (g *gang) readClass(claim string, line int, className string, named, many bool) {
	classes := g.inventories[storageClasses]
	class, found := classes.find("", className)
	if i := slices.IndexFunc(classes.objects, isDefaultClass); !named && i >= 0 {
		class, found = classes.objects[i], true
	}
	switch {
	case g.offline && !found:
	case !named && !found && !g.read(storageClasses, scheduling.Manifest, line).complete():
	case !named && !found && !g.cluster.Lists[storageClasses].Keeps(defaultClassMarks[0]): // an earlier release did not record it
	case !found && className == "" || class.Fields["provisioner"] == noProvisioner:
		g.note("claim-unbound", line, "", claim)
	case !found && g.read(storageClasses, scheduling.Manifest, line).state == snapshot.Listed:
		g.note("claim-class", line, "", claim)
	case many && slices.Contains(scheduling.BlockProvisioners(), class.Fields["provisioner"]):
		g.note("claim-block", line, "", claim)
	}
}

func isDefaultClass(class snapshot.Object) bool {
	return slices.ContainsFunc(defaultClassMarks, func(path string) bool { return class.Fields[path] == "true" })
}

// addClaims counts n new claims of a size towards the namespace's quotas, and holds one to its LimitRanges.
func (g *gang) addClaims(quantity string, line int, n int64) {
	size, _ := amountOf(memory, quantity)
	scheduling.Add(g.newClaims, snapshot.Resources{"requests.storage": size, claims: 1, "count/" + claims: 1}, n)
	for _, item := range g.limitRangeItems() {
		most, capped := item.Max[corev1.ResourceStorage]
		if item.Type == corev1.LimitTypePersistentVolumeClaim && (capped && most.CmpInt64(size) < 0 || item.Min.Storage().CmpInt64(size) > 0) {
			g.note("claim-size", line, "", item.name)
		}
	}
}

// readClaimQuotas sums the new claims, which a dry run tries one at a time if at all.
func (g *gang) readClaimQuotas() {
	for _, o := range g.own {
		if o.plural != claims || o.Namespace != g.Metadata.Namespace {
			continue
		}
		if _, found := g.inCluster(o); !found {
			g.addClaims(o.Fields["spec.resources.requests.storage"], 0, 1)
		}
	}
	for _, quota := range g.inventories[quotas].objects {
		for key, amount := range g.newClaims {
			if g.bindsEveryPod(quota) {
				g.holdToCount(quota, key, amount)
			}
		}
	}
}
