package snapshot

import "github.com/aicr-toolkit/aicr/pkg/recipe"

// Topology is what is derived from the nodes' own labels, which are not published.
type Topology struct{}

func (s *Snapshot) publishTopology(*recipe.Recipe, *masker) *Topology { return s.Topology }
