// Package celrule compiles and runs the CEL of a recipe's rules. A rule's
// variables are read from an object into a text, and its expression sees only
// that text, so a verifier needs nothing else.
//
// Signed evidence is replayed with this language. A new function, or another
// meaning of one, needs a new revision of the rules' check.
package celrule

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
)

// Source is a rule as it was written.
type Source struct {
	// Type is that of the objects, such as nodes or deployments.apps.
	Type       string
	Variables  map[string]string
	Expression string
}

// Error is a fault in one of a rule's expressions.
type Error struct {
	// Variable is empty for the rule's own expression.
	Variable string
	Cause    error
}

func (e *Error) Error() string {
	if e.Variable == "" {
		return "expression: " + e.Cause.Error()
	}
	return "variable " + e.Variable + ": " + e.Cause.Error()
}

func (e *Error) Unwrap() error { return e.Cause }

// Rule is compiled. It is safe for concurrent use.
type Rule struct {
	names      []string // sorted
	variables  map[string]cel.Program
	expression cel.Program
}

// Compile types a rule, and refuses one that is past a limit. Its error is an [*Error].
func Compile(source Source) (*Rule, error) {
	if err := checkSize(source); err != nil {
		return nil, &Error{Cause: err}
	}
	base, err := language()
	if err != nil {
		return nil, &Error{Cause: err}
	}
	shapes := newShapes(base.CELTypeProvider())
	ofObject, err := base.Extend(cel.CustomTypeProvider(shapes), cel.Variable("object", shapes.object(source.Type)))
	if err != nil {
		return nil, &Error{Cause: err}
	}

	r := &Rule{names: slices.Sorted(maps.Keys(source.Variables)), variables: map[string]cel.Program{}}
	declared := map[string]*types.Type{}
	for _, name := range r.names {
		r.variables[name], declared[name], err = compileVariable(ofObject, shapes, name, source.Variables[name])
		if err != nil {
			return nil, &Error{Variable: name, Cause: err}
		}
	}

	ofVariables, err := base.Extend(cel.CustomTypeProvider(shapes), cel.Variable("variables", shapes.declare("variables", declared)))
	if err == nil {
		r.expression, err = compileExpression(ofVariables, shapes, source.Expression)
	}
	if err != nil {
		return nil, &Error{Cause: err}
	}
	return r, nil
}

var identifier = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]{0,62}$`)

func compileVariable(env *cel.Env, shapes *shapes, name, text string) (cel.Program, *types.Type, error) {
	if !identifier.MatchString(name) {
		return nil, nil, errors.New("name it with letters, digits and '_', as in migConfig")
	}
	ast, err := compile(env, shapes, text)
	if err != nil {
		return nil, nil, err
	}
	if !isData(ast.OutputType()) {
		return nil, nil, fmt.Errorf("it gives %s, which cannot be recorded; end an optional with orValue(), and convert any other with string() or int()", ast.OutputType())
	}
	program, err := env.Program(ast, cel.CostLimit(maxReadCost), cel.MemoryLimit(maxObjectElements), deepSizes())
	return program, ast.OutputType(), err
}

func compileExpression(env *cel.Env, shapes *shapes, text string) (cel.Program, error) {
	ast, err := compile(env, shapes, text)
	if err != nil {
		return nil, err
	}
	if kind := ast.OutputType().Kind(); kind != types.BoolKind && kind != types.DynKind {
		return nil, fmt.Errorf("it gives %s, and must give true or false; compare it with something", ast.OutputType())
	}
	return env.Program(ast, cel.CostLimit(maxCost), cel.MemoryLimit(maxElements), deepSizes())
}

func compile(env *cel.Env, shapes *shapes, text string) (*cel.Ast, error) {
	if text == "" {
		return nil, errors.New("it is missing")
	}
	parsed, issues := env.Parse(text)
	if issues.Err() != nil {
		return nil, shapes.explain(issues)
	}
	if err := cmp.Or(checkGrowth(parsed), checkCost(parsed)); err != nil {
		return nil, err
	}
	ast, issues := env.Check(parsed)
	if issues.Err() != nil {
		return nil, shapes.explain(issues)
	}
	return ast, nil
}

// Read gives the variables' values for one object, as the text that [Rule.Holds]
// takes. Its error is an [*Error], whose cause may quote the object.
func (r *Rule) Read(object map[string]any) (string, error) {
	var text record
	for _, name := range r.names {
		value, _, err := r.variables[name].Eval(map[string]any{"object": object})
		if err == nil {
			err = text.add(name, value)
		}
		if err != nil {
			return "", &Error{Variable: name, Cause: asLimit(err)}
		}
	}
	return text.finish(), nil
}

// Holds evaluates the expression on recorded values, and takes its cost from the budget.
func (r *Rule) Holds(values string, budget *Budget) (bool, error) {
	if budget.spent >= maxRecipeCost {
		return false, fmt.Errorf("%w of %d for all of a recipe's rules; make them simpler, or their values fewer", ErrLimit, maxRecipeCost)
	}
	variables, err := Decode(values)
	if err != nil {
		return false, err
	}
	if !slices.Equal(slices.Sorted(maps.Keys(variables)), r.names) {
		return false, errors.New("the recorded values are not those of the rule's variables")
	}

	result, details, err := r.expression.Eval(map[string]any{"variables": variables})
	err = asLimit(err)
	budget.spend(details, err)
	if err != nil {
		return false, err
	}
	holds, ok := result.(types.Bool)
	if !ok {
		return false, fmt.Errorf("it gives %s, and must give true or false", result.Type().TypeName())
	}
	return bool(holds), nil
}
