// Package constraint parses and evaluates a constraint's value, such as
// "ubuntu", ">= 1.32" or ">= 1.34.3-gke.1318000 < 1.35.0 || >= 1.35.1".
package constraint

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Expr is a parsed constraint. It holds when all the terms of any one
// alternative hold. The zero Expr never holds.
type Expr struct {
	text         string
	alternatives [][]term
}

// term is one comparison. An empty op asks for the operand exactly as written.
type term struct {
	op      string
	operand string
}

// An operator counts only at the start of a word, so that an exact value may
// hold "=" or spaces. The run is matched whole to catch "=>" and "~>".
var operator = regexp.MustCompile(`(?:^|\s)([~^]?[<>=≤≥≠]+|!=+)`)

// Parse reads a constraint's value.
func Parse(text string) (Expr, error) {
	e := Expr{text: strings.TrimSpace(text)}
	if e.text == "" {
		return Expr{}, errors.New(`the constraint is empty; write a value or a comparison such as ">= 1.32"`)
	}
	for alternative := range strings.SplitSeq(e.text, "||") {
		terms, err := parseTerms(strings.TrimSpace(alternative))
		if err != nil {
			return Expr{}, fmt.Errorf("constraint %q: %w", e.text, err)
		}
		e.alternatives = append(e.alternatives, terms)
	}
	return e, nil
}

func parseTerms(text string) ([]term, error) {
	if text == "" {
		return nil, errors.New(`one side of "||" is empty`)
	}
	found := operator.FindAllStringSubmatchIndex(text, -1)
	if len(found) == 0 {
		return []term{{operand: text}}, nil
	}
	if found[0][0] > 0 {
		return nil, fmt.Errorf("%q has no operator before it", text[:found[0][0]])
	}
	terms := make([]term, len(found))
	for i, at := range found {
		end := len(text)
		if i+1 < len(found) {
			end = found[i+1][0]
		}
		t := term{op: text[at[2]:at[3]], operand: strings.TrimSpace(text[at[3]:end])}
		if t.op == "=" {
			t.op = "=="
		}
		if err := t.validate(); err != nil {
			return nil, err
		}
		terms[i] = t
	}
	return terms, nil
}

func (t term) validate() error {
	switch {
	case !t.orders() && t.op != "==" && t.op != "!=":
		return fmt.Errorf("%q is no operator; use >=, >, <=, <, == or !=", t.op)
	case t.operand == "":
		return fmt.Errorf("nothing follows %q", t.op)
	case strings.HasSuffix(t.operand, ","), t.orders() && strings.Contains(t.operand, ","):
		return errors.New(`commas are not allowed; separate terms with a space, as in ">= 1.32 < 1.35"`)
	case t.orders():
		_, errV1 := parseVersionV1(t.operand) // signed recipes may have any suffix
		if _, err := parseBound(t.operand); err != nil && errV1 != nil {
			return fmt.Errorf("%s needs a version or a number: %w", t.op, err)
		}
	}
	return nil
}

func (t term) orders() bool {
	return t.op == ">=" || t.op == ">" || t.op == "<=" || t.op == "<"
}

// accepts tells whether the outcome of comparing the actual value with the
// operand satisfies the term.
func (t term) accepts(order int) bool {
	switch t.op {
	case ">=":
		return order >= 0
	case ">":
		return order > 0
	case "<=":
		return order <= 0
	case "<":
		return order < 0
	case "!=":
		return order != 0
	default:
		return order == 0
	}
}

// String gives the constraint as it was written.
func (e Expr) String() string { return e.text }

// Holds tests a version or a name. It is an error if the answer rests on
// ordering a value that is no version.
func (e Expr) Holds(actual string) (bool, error) {
	actual = strings.TrimSpace(actual)
	return e.evaluate(func(t term) (int, error) {
		if t.op == "" {
			return strings.Compare(actual, t.operand), nil
		}
		got, gotErr := parseVersion(actual)
		want, wantErr := parseBound(t.operand)
		switch {
		case t.orders() && (gotErr != nil || wantErr != nil):
			return 0, cmp.Or(gotErr, wantErr)
		case t.orders():
			return got.order(want)
		case gotErr == nil && wantErr == nil && strings.Contains(t.operand, ".") && got.is(want):
			return 0, nil
		default:
			return strings.Compare(actual, t.operand), nil
		}
	})
}

// HoldsNumber tests a measured figure. Operands are decimal numbers here, so
// 99.5 is above 99.25, which as versions it is not.
func (e Expr) HoldsNumber(actual float64) (bool, error) {
	if math.IsNaN(actual) || math.IsInf(actual, 0) {
		return false, fmt.Errorf("%v is no measurement", actual)
	}
	return e.evaluate(func(t term) (int, error) {
		want, err := parseNumber(t.operand)
		return cmp.Compare(actual, want), err
	})
}

func parseNumber(text string) (float64, error) {
	n, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
		return 0, fmt.Errorf("%q is not a number", text)
	}
	return n, nil
}

// evaluate lets an alternative that holds win over one that cannot be judged.
func (e Expr) evaluate(compare func(term) (int, error)) (bool, error) {
	var undecided error
	for _, terms := range e.alternatives {
		holds := true
		for _, t := range terms {
			order, err := compare(t)
			undecided = cmp.Or(undecided, err)
			holds = holds && err == nil && t.accepts(order)
		}
		if holds {
			return true, nil
		}
	}
	return false, undecided
}
