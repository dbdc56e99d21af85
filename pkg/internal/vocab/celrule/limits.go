package celrule

import (
	"errors"
	"fmt"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/interpreter"
)

// A verifier runs a stranger's rules, so all of them are bounded. No limit is a
// time, since replay must give one result on every machine.
const (
	maxText         = 4096 // of all of one rule's CEL
	maxVariables    = 20
	maxDepth        = 32
	maxNodes        = 600
	maxRegexProgram = 1000
	maxLiteral      = 32   // of what replace and join insert
	maxValues       = 2048 // bytes that are recorded of one object

	// Costs are CEL's own: about one for a step.
	maxCost       = 20_000
	maxReadCost   = 100_000
	maxRecipeCost = 500_000
	// usualSize is taken for a list or a map whose size is not known until it is read.
	usualSize = 32

	// These count the items of one value, and each ten bytes of a text.
	maxElements       = 1100
	maxObjectElements = 200_000
)

// ErrLimit marks an expression that was refused or stopped for its cost.
var ErrLimit = errors.New("it is past the cost limit")

// Budget is what the rules of one recipe may still cost. The zero value is whole.
type Budget struct{ spent uint64 }

func (b *Budget) spend(details *cel.EvalDetails, err error) {
	const ofDecoding = 10
	b.spent += ofDecoding
	if errors.Is(err, ErrLimit) { // what ran past a limit may have cost more than was counted
		b.spent += maxRecipeCost / 4
	} else if spent := details.ActualCost(); spent != nil {
		b.spent += *spent
	}
}

func asLimit(err error) error {
	if _, stopped := errors.AsType[interpreter.EvalCancelledError](err); stopped {
		return fmt.Errorf("%w; use fewer or shorter loops, and smaller values", ErrLimit)
	}
	return err
}

// deepSizes lets a value nest as deeply as a Kubernetes object does.
func deepSizes() cel.ProgramOption {
	return cel.MemoryTracking(types.MemoryTrackerSizeCalculator(types.NewSizeCalculator(
		types.SizeCalculatorMaxDepth(maxDepth), types.SizeCalculatorMaxTraversal(maxObjectElements))))
}

func checkSize(source Source) error {
	size := len(source.Expression)
	for _, text := range source.Variables {
		size += len(text)
	}
	if size > maxText || len(source.Variables) > maxVariables {
		return fmt.Errorf("the rule is past the limit of %d variables and %d bytes of CEL; make several of it", maxVariables, maxText)
	}
	return nil
}

// checkGrowth refuses what could multiply a value, or its type, within one step. Costs are counted only between steps.
func checkGrowth(parsed *cel.Ast) (err error) {
	ast.PreOrderVisit(parsed.NativeRep().Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		switch e.Kind() {
		case ast.MapKind:
			for _, entry := range e.AsMap().Entries() {
				if entry.AsMapEntry().Key().Kind() != ast.LiteralKind {
					err = errors.New("the keys of a map must be written out")
				}
			}
		case ast.CallKind:
			err = errors.Join(err, checkCall(e.AsCall()))
		default:
		}
	}))
	return err
}

func checkCall(call ast.CallExpr) error {
	switch name := call.FunctionName(); name {
	case "format":
		return errors.New("format() is not offered; add texts with +")
	case "replace", "join":
		for _, arg := range call.Args() {
			if arg.Kind() != ast.LiteralKind || len(fmt.Sprint(arg.AsLiteral())) > maxLiteral {
				return fmt.Errorf("%s() takes only texts that are written out, of up to %d bytes", name, maxLiteral)
			}
		}
	}
	return nil
}

// checkCost counts the steps of loops. CEL's own estimate is endless for a loop over an optional list.
func checkCost(parsed *cel.Ast) error {
	if steps(ast.NavigateAST(parsed.NativeRep())) > maxReadCost {
		return fmt.Errorf("%w of %d, with lists of %d items; nest fewer loops", ErrLimit, maxReadCost, usualSize)
	}
	return nil
}

func steps(e ast.NavigableExpr) int {
	total := 1
	for _, child := range e.Children() {
		times := 1
		if loop := e.AsComprehension(); e.Kind() == ast.ComprehensionKind && child.ID() == loop.LoopStep().ID() {
			times = usualSize
			if loop.IterRange().Kind() == ast.ListKind {
				times = loop.IterRange().AsList().Size()
			}
		}
		total += times * steps(child)
	}
	return min(total, maxReadCost+1)
}
