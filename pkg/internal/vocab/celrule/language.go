package celrule

import (
	"regexp"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/ext"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/constraint"
)

// language is set up only once a recipe has a rule.
var language = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(
		cel.OptionalTypes(cel.OptionalTypesVersion(2)),
		ext.Strings(ext.StringsVersion(5)),
		cel.CrossTypeNumericComparisons(true),
		cel.ASTValidators(cel.ValidateRegexLiterals(), cel.ValidateDurationLiterals(), cel.ValidateTimestampLiterals()),
		cel.ParserRecursionLimit(maxDepth),
		cel.ExpressionNodeLimit(maxNodes),
		cel.RegexProgramSizeLimit(maxRegexProgram),
		cel.Function("meets", cel.MemberOverload("string_meets_string",
			[]*cel.Type{cel.StringType, cel.StringType}, cel.BoolType, cel.BinaryBinding(meets))),
		cel.Function("quantity", cel.Overload("quantity_string",
			[]*cel.Type{cel.StringType}, cel.DoubleType, cel.UnaryBinding(quantity))),
	)
})

// meets compares as a recipe's constraint does, so that 580.9 is below 580.10.
func meets(version, bound ref.Val) ref.Val {
	expr, err := constraint.Parse(string(bound.(types.String)))
	if err != nil {
		return types.WrapErr(err)
	}
	holds, err := expr.Holds(string(version.(types.String)))
	if err != nil {
		return types.WrapErr(err)
	}
	return types.Bool(holds)
}

// The parser of quantities takes as long as an exponent is large.
var shortQuantity = regexp.MustCompile(`^[-+]?[0-9.]{1,24}([A-Za-z]{1,2}|[eE][-+]?[0-9]{1,2})?$`)

func quantity(value ref.Val) ref.Val {
	text := string(value.(types.String))
	if shortQuantity.MatchString(text) {
		amount, err := resource.ParseQuantity(text)
		if err == nil {
			return types.Double(amount.AsApproximateFloat64())
		}
	}
	return types.NewErr("%q is no quantity, such as 8 or 500Mi", text)
}
