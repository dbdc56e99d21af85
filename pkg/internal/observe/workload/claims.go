package workload

import (
	"maps"
	"slices"

	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// SharedProvisioners make file systems that many nodes can write to.
func SharedProvisioners() []string {
	return []string{
		"efs.csi.aws.com", "fsx.csi.aws.com", "fsx.openzfs.csi.aws.com", "filestore.csi.storage.gke.io",
		"lustre.csi.storage.gke.io", "parallelstore.csi.storage.gke.io", "file.csi.azure.com", "kubernetes.io/azure-file",
		"azurelustre.csi.azure.com", "fss.csi.oraclecloud.com", "lustre.csi.oraclecloud.com", "nfs.csi.k8s.io",
		"k8s-sigs.io/nfs-subdir-external-provisioner", "cephfs.csi.ceph.com", "rook-ceph.cephfs.csi.ceph.com", "csi.weka.io", "csi.vastdata.com",
	}
}

// BlockProvisioners make disks whose file system one node mounts at a time.
func BlockProvisioners() []string {
	return []string{
		"ebs.csi.aws.com", "ebs.csi.eks.amazonaws.com", "kubernetes.io/aws-ebs", "pd.csi.storage.gke.io", "kubernetes.io/gce-pd",
		"disk.csi.azure.com", "kubernetes.io/azure-disk", "blockvolume.csi.oraclecloud.com", "oracle.com/oci",
	}
}

// readClaims holds each claim that the pods mount against how many mount it.
func (g *gang) readClaims() {
	mounts, first := map[string]int64{}, map[string]int{}
	for _, set := range g.sets {
		own := map[string]bool{}
		for _, v := range set.Spec.Volumes {
			if name := v.Claim.Name; name.value != "" && !own[name.value] {
				own[name.value] = true
				mounts[name.value] = plus(mounts[name.value], set.wanted)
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
	case g.read(claims, Manifest, line).complete():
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
	if !found && g.read(storageClasses, Manifest, line).state == snapshot.Listed {
		g.note("claim-class", line, "", name)
	} else if many && slices.Contains(BlockProvisioners(), class.Fields["provisioner"]) {
		g.note("claim-block", line, "", name)
	}
}
