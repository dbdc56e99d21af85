package workload

import (
	"cmp"
	"maps"
	"slices"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/scheduling"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

const (
	claimClass     = "spec.storageClassName"
	claimDeletedAt = "metadata.deletionTimestamp"
	// noProvisioner is that of a class whose volumes are all made by hand.
	noProvisioner = "kubernetes.io/no-provisioner"
)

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
		for _, v := range set.Spec.Source.at("volumes").items() {
			g.readClaimTemplate(v.at("name"), v.at("ephemeral", "volumeClaimTemplate"))
		}
	}
	for name, m := range all {
		g.readClaim(name, m)
	}
	for _, template := range g.source.at("spec", "volumeClaimTemplates").items() {
		g.readClaimTemplate(template.at("metadata", "name"), template)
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
	if phase := claim.Fields["status.phase"]; phase != "Bound" {
		class, named := claim.Fields[claimClass]
		g.readClass(name, m.line, class, named || phase != "", many) // a stored one has been given any default
	}
}

// readClaimTemplate reads one from which a claim is made for each pod.
func (g *gang) readClaimTemplate(name, template tree) {
	if class := template.at("spec", "storageClassName"); template.given() && !g.exists() { // else its claims may be bound already
		g.readClass(name.text(), template.line(), class.text(), class.given(), false)
	}
}

// readClass notes a claim for which no volume will be made. One that is not settled may yet get the default class.
func (g *gang) readClass(claim string, line int, className string, settled, many bool) {
	classes := g.inventories[storageClasses]
	class, found := classes.find("", className)
	switch {
	case g.offline && !found:
	case className == "" && !settled && (len(classes.objects) > 0 || !classes.complete()):
	case className == "" || class.Fields["provisioner"] == noProvisioner:
		g.note("claim-unbound", line, "", claim)
	case !found && g.read(storageClasses, scheduling.Manifest, line).state == snapshot.Listed:
		g.note("claim-class", line, "", claim)
	case many && slices.Contains(scheduling.BlockProvisioners(), class.Fields["provisioner"]):
		g.note("claim-block", line, "", claim)
	}
}

// readClaimQuotas sums the files' new claims, which a dry run tries one at a time.
func (g *gang) readClaimQuotas() {
	asks := snapshot.Resources{}
	for _, o := range g.own {
		if o.plural != claims || o.Namespace != g.Metadata.Namespace {
			continue
		}
		if _, found := g.inCluster(o); !found {
			size, _ := amountOf(memory, o.Fields["spec.resources.requests.storage"])
			scheduling.Add(asks, snapshot.Resources{"requests.storage": size, claims: 1, "count/" + claims: 1}, 1)
		}
	}
	for _, quota := range g.inventories[quotas].objects {
		for key, amount := range asks {
			hard, capped := amountOf(memory, quota.Fields["spec.hard."+key])
			used, _ := amountOf(memory, quota.Fields["status.used."+key])
			if capped && g.bindsEveryPod(quota) && scheduling.Plus(used, amount) > hard {
				g.note("quota-count", 0, key, quota.Name)
			}
		}
	}
}
