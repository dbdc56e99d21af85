package snapshot

// Probes is what the probes saw.
type Probes struct{}

func (p *Probes) publish(*masker) *Probes { return p }
