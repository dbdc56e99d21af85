package snapshot

// PodImage is one build of an image, in the pods of one namespace.
type PodImage struct {
	Namespace string `yaml:"namespace"`
	Image     string `yaml:"image"`
	// Digest is empty where the nodes do not tell it.
	Digest string `yaml:"digest,omitempty"`
	Pods   int    `yaml:"pods"`
}

// publishImages has none unless real names were asked for, since most are the tenants'.
func (s *Snapshot) publishImages(m *masker) []PodImage {
	if !m.off {
		return nil
	}
	var out []PodImage
	for _, i := range s.Images {
		out = append(out, PodImage{Namespace: i.Namespace, Image: i.Image, Digest: i.Digest, Pods: i.Pods})
	}
	return out
}
