package scheduling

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
