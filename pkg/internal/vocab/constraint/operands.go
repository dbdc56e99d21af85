package constraint

import (
	"fmt"
	"slices"
)

// Parse takes all that a signed recipe may hold. These say whether a value
// that is being written now means what it seems to.

// CheckOrdered refuses an operand of <, <=, > or >= that is no whole version.
func (e Expr) CheckOrdered() error {
	for _, t := range slices.Concat(e.alternatives...) {
		_, err := parseBound(t.operand)
		if err != nil && t.orders() {
			return fmt.Errorf(`%w; write one version after %s, as in "%[2]s 1.32" or "%[2]s 6.8.0-1050"`, err, t.op)
		}
	}
	return nil
}

// CheckVersions refuses any operand that is no whole version.
func (e Expr) CheckVersions() error {
	for _, t := range slices.Concat(e.alternatives...) {
		_, err := parseBound(t.operand)
		if err != nil {
			return fmt.Errorf(`%w; write whole versions, and a range as in ">= 1.32 < 1.35"`, err)
		}
	}
	return nil
}

// CheckNumbers refuses any operand that is no number.
func (e Expr) CheckNumbers() error {
	for _, t := range slices.Concat(e.alternatives...) {
		_, err := parseNumber(t.operand)
		if err != nil {
			return err
		}
	}
	return nil
}

// Bare returns the operands that have no operator, and so ask for exactly that value.
func (e Expr) Bare() []string {
	var operands []string
	for _, t := range slices.Concat(e.alternatives...) {
		if t.op == "" {
			operands = append(operands, t.operand)
		}
	}
	return operands
}
