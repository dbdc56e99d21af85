package gate

// How much a leaf needs a maintainer's eye, from the most. A report that is cut loses its last rows.
const (
	rankForged = iota
	rankEdited
	rankBroken
	rankFailed
	rankNoPass
	rankStale
	rankCovered
	rankNeverRun
)

func (a *Affected) rank() int {
	switch {
	case a.Verify == verifyTampered || a.Verify == verifyRevoked || a.Verify == verifyWrongRecipe:
		return rankForged
	case len(a.Edits) > 0:
		return rankEdited
	case a.Digest == digestUnresolved || a.Pointer == pointerInvalid || a.Pointer == pointerRemoved:
		return rankBroken
	case a.Pointer == pointerMissing:
		return rankNeverRun
	case a.Verify == verifyFailed || a.Verify == verifyWrongHardware:
		return rankFailed
	case a.Verify != verifyPassed:
		return rankNoPass
	case !a.covered():
		return rankStale
	}
	return rankCovered
}
