package evidenceview

import "github.com/aicr-toolkit/aicr/pkg/bom"

// imageDrift counts the images that are as expected and lists the rest.
type imageDrift struct {
	Observed   bool
	AsExpected int
	Rows       []driftRow
}

type driftRow struct {
	Component string
	bom.Image
}

func driftOf(b *bom.BOM) imageDrift {
	drift := imageDrift{Observed: b.Observed}
	for _, c := range b.Components {
		for _, image := range c.Images {
			switch {
			case image.State == bom.AsExpected && len(image.Running) <= 1:
				drift.AsExpected++
			case image.State != bom.Idle:
				drift.Rows = append(drift.Rows, driftRow{c.Name, image})
			}
		}
	}
	return drift
}

// Label is the image's state, unless its fault is that one tag has several digests.
func (r driftRow) Label() string {
	if r.State == bom.AsExpected {
		return "mixed-builds"
	}
	return string(r.State)
}
