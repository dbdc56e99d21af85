package constraintname

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/constraint"
)

// A form is the kind of value that a name's reader takes.
type form int

const (
	// formAny is an exact text, or comparisons of versions.
	formAny form = iota
	formVersion
	// formFigure bounds a measurement, and formNodes a number of nodes.
	formFigure
	formNodes
	// These are the forms of settings, which are not compared with anything.
	formText
	formCount
	formPercentage
	formObject
)

func (f form) check(value string) error {
	expr, err := constraint.Parse(value)
	if err != nil {
		return err
	}
	err = checkCharacters(value)
	if err != nil {
		return fmt.Errorf("the value %w", err)
	}
	if strings.ContainsAny(value[:1], "\"'`") {
		return fmt.Errorf("the quotes in %s would be compared too; remove them", value)
	}
	switch f {
	case formVersion:
		return expr.CheckVersions()
	case formFigure:
		return checkFigure(expr)
	case formNodes:
		return checkNodes(expr)
	case formText:
		return checkText(expr)
	case formCount:
		return checkCount(value)
	case formPercentage:
		return checkPercentage(value)
	case formObject:
		return checkObject(value)
	}
	return expr.CheckOrdered()
}

// checkCharacters refuses what word processors and web pages put in place of
// ASCII. An accented letter passes, since it looks like no other.
func checkCharacters(text string) error {
	for _, r := range text {
		plain := r >= ' ' && r <= '~'
		accented := r >= 'À' && r <= unicode.MaxLatin1 && unicode.IsLetter(r)
		switch {
		case plain || accented:
		case unicode.Is(unicode.Quotation_Mark, r):
			return fmt.Errorf("%q has a smart quote (%U); type plain quotes", text, r)
		case unicode.IsSpace(r):
			return fmt.Errorf("%q has a character that only looks like a space (%U); type a plain one", text, r)
		default:
			return fmt.Errorf("%+q has a character that is not plain ASCII (%U); type it again", text, r)
		}
	}
	return nil
}

func checkFigure(expr constraint.Expr) error {
	err := expr.CheckNumbers()
	if err != nil {
		return fmt.Errorf(`%w; write an operator and a number without its unit, as in ">= 300"`, err)
	}
	bare := expr.Bare()
	if len(bare) > 0 {
		return fmt.Errorf(`%s alone asks for exactly that figure; write ">= %[1]s" or "<= %[1]s"`, bare[0])
	}
	return nil
}

func checkNodes(expr constraint.Expr) error {
	err := expr.CheckNumbers()
	if err != nil {
		return fmt.Errorf(`%w; write a number of nodes, as in "<= 2"`, err)
	}
	for _, number := range expr.Bare() {
		if number != "0" {
			return fmt.Errorf(`%s alone asks for exactly that many nodes; write "<= %[1]s"`, number)
		}
	}
	return nil
}

func checkText(expr constraint.Expr) error {
	bare := expr.Bare()
	if len(bare) != 1 || bare[0] != expr.String() {
		return fmt.Errorf("%q is a comparison, and this is a setting; write one value, with no operator", expr)
	}
	return nil
}

// checkCount wants the one spelling, because gpus-per-node is compared as text.
func checkCount(value string) error {
	n, err := strconv.Atoi(value)
	if err != nil || n < 1 || strconv.Itoa(n) != value {
		return fmt.Errorf("%q is no count; write a whole number above zero, such as 8", value)
	}
	return nil
}

func checkPercentage(value string) error {
	digits, hasSign := strings.CutSuffix(value, "%")
	percent, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if hasSign && err == nil && percent >= 0 && percent < 100 {
		return nil
	}
	return fmt.Errorf("%q is no percentage below 100; write one such as 10%%", value)
}

// It goes into the path of a request.
var objectName = regexp.MustCompile(`^([a-z0-9][-a-z0-9]*/)?[a-z0-9][-a-z0-9.]*(:[-a-z0-9]+)?$`)

func checkObject(value string) error {
	if !objectName.MatchString(value) {
		return fmt.Errorf("%q names no object; write [NAMESPACE/]NAME[:PORT], in lower case", value)
	}
	return nil
}
