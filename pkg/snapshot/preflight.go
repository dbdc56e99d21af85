package snapshot

// Preflight is what was read of the user's workload files.
type Preflight struct{}

func (p *Preflight) publish(*masker) *Preflight { return p }
