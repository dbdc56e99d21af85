package workload

import (
	"maps"
	"slices"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/scheduling"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// readClaims holds each claim that the pods mount against how many mount it.
func (g *gang) readClaims() {
	mounts, first := map[string]int64{}, map[string]int{}
	for _, set := range g.sets {
		own := map[string]bool{}
		for _, v := range set.Spec.Volumes {
			if name := v.Claim.Name; name.value != "" && !own[name.value] {
				own[name.value] = true
				mounts[name.value] = scheduling.Plus(mounts[name.value], set.wanted)
				if first[name.value] == 0 {
					first[name.value] = name.line
				}
			}
		}
	}
	for name, line := range first {
		g.readClaim(name, line, mounts[name] > 1)
	}
}

func (g *gang) readClaim(name string, line int, shared bool) {
	namespace := g.Metadata.Namespace
	claim, found := g.inventories[claims].find(namespace, name)
	name = namespace + "/" + name
	switch {
	case found:
	case g.read(claims, scheduling.Manifest, line).complete():
		g.note("claim-missing", line, "", name)
		return
	default:
		if g.offline && shared {
			g.note("claim-unseen", line, "", name)
		}
		return
	}
	modes := slices.Collect(maps.Values(below(claim, "spec.accessModes")))
	many := slices.Contains(modes, "ReadWriteMany")
	if shared && !many && !slices.Contains(modes, "ReadOnlyMany") {
		g.note("claim-not-shared", line, "", name)
	}
	className := claim.Fields["spec.storageClassName"]
	if claim.Fields["status.phase"] == "Bound" || className == "" {
		return
	}
	class, found := g.inventories[storageClasses].find("", className)
	if !found && g.read(storageClasses, scheduling.Manifest, line).state == snapshot.Listed {
		g.note("claim-class", line, "", name)
	} else if many && slices.Contains(scheduling.BlockProvisioners(), class.Fields["provisioner"]) {
		g.note("claim-block", line, "", name)
	}
}
