package gate

import "time"

// stateExpiring is fresh evidence whose end is near.
const stateExpiring = "expiring"

// MarkExpiring marks the fresh evidence that will stop counting within that time.
func (c *Coverage) MarkExpiring(within time.Duration) {
	for _, e := range c.Leaves {
		if e.State == stateFresh && !e.Expires.IsZero() && !e.Expires.After(c.At.Add(within)) {
			e.State, e.Reason = stateExpiring, "it counts until "+e.Expires.Format(time.RFC3339)
		}
	}
}

// Warnings counts the orphan pointers and the leaves that need a look. A leaf
// that has no pointer is none: most of a catalog may never have one.
func (c *Coverage) Warnings() int {
	warnings := len(c.Orphans)
	for _, e := range c.Leaves {
		if e.State != stateFresh && e.State != stateMissing {
			warnings++
		}
	}
	return warnings
}
