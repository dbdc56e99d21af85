package snapshot

import (
	"slices"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/fabric"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/imageref"
)

// CustomTemplate reports whether the job's name shows that it is not aicr's own.
func (a AllReduce) CustomTemplate() bool {
	return a.Template != "" && !slices.Contains(fabric.Templates(), a.Template)
}

// CustomInFirstRelease reports whether a check's probe ran a job or an image that is not known to be the
// first release's own. That release set no [Attempt.Custom], and masked a mirror's copy like any other image.
func (p *Probes) CustomInFirstRelease(check string) bool {
	return !slices.Contains([]string{"", "plain", "efa", "tcpxo", "nvls"}, p.AllReduce[check].Template) ||
		slices.ContainsFunc(p.Attempts[check].Images, func(c Container) bool { return !ofFirstRelease(c.Image) })
}

func ofFirstRelease(image string) bool {
	ran := imageref.Parse(image)
	return slices.ContainsFunc([]string{
		"docker.io/library/busybox:1.37",
		"nvcr.io/nvidia/cuda:12.9.0-base-ubuntu24.04",
		"public.ecr.aws/hpc-cloud/nccl-tests:cuda12.8.1-efa1.43.2-ofiv1.16.3-ncclv2.27.7-1-testsv2.16.9",
		"us-docker.pkg.dev/gce-ai-infra/gpudirect-tcpxo/nccl-plugin-gpudirecttcpx-dev:v1.0.15",
		"us-docker.pkg.dev/gce-ai-infra/gpudirect-tcpxo/tcpgpudmarxd-dev:v1.0.20",
	}, func(name string) bool {
		// Without --full, only the repository of its own images was published.
		own := imageref.Parse(name)
		return image == own.Repository() || ran.Copies(own) && ran.Tag == own.Tag && ran.Digest == ""
	})
}
