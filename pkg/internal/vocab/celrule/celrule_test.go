package celrule_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/celrule"
)

const node = `{"metadata": {"name": "n", "labels": {"pool": "a", "driver": "580.9"}}, "spec": {"taints": [{"key": "k"}]},
	"status": {"capacity": {"memory": "2Ti"}}}`

func compile(variable, expression string) (*celrule.Rule, error) {
	return celrule.Compile(celrule.Source{Type: "nodes", Variables: map[string]string{"v": variable}, Expression: expression})
}

func read(t *testing.T, variable, expression string) (*celrule.Rule, string, error) {
	t.Helper()
	rule, err := compile(variable, expression)
	require.NoError(t, err)
	var object map[string]any
	require.NoError(t, json.Unmarshal([]byte(node), &object))
	values, err := rule.Read(object)
	return rule, values, err
}

func TestAnExpressionSeesWhatWasRecorded(t *testing.T) {
	for _, c := range []struct {
		variable, expression, recorded string
		holds                          bool
	}{
		{`object.metadata.labels.pool`, `variables.v == "a"`, `"a"`, true},
		{`object.metadata.labels[?"none"].orValue("b")`, `variables.v == "a"`, `"b"`, false},
		{`object.metadata.labels.driver`, `variables.v.meets(">= 580.10")`, `"580.9"`, false},
		{`quantity(object.status.capacity.memory) / quantity("1Ti")`, `variables.v / 4.0 == 0.5`, `2.0`, true},
		{`size(object.spec.taints)`, `variables.v + 1 == 2`, `1`, true},
		{`object.spec.taints.map(t, t.key)`, `"k" in variables.v`, `["k"]`, true},
		{`object.spec.taints[0]`, `has(variables.v.value)`, `{"key":"k"}`, false},
		{`object.spec.?taints.orValue([]).exists(t, t.key == "k")`, `variables.v`, `true`, true},
		{`object.spec.?unschedulable.orValue(false)`, `!variables.v`, `false`, true},
	} {
		rule, values, err := read(t, c.variable, c.expression)
		require.NoError(t, err, c.variable)
		assert.Equal(t, `{"v":`+c.recorded+`}`, values)
		holds, err := rule.Holds(values, &celrule.Budget{})
		require.NoError(t, err, c.expression)
		assert.Equal(t, c.holds, holds, c.expression)
	}
}

func TestWhatDoesNotCompile(t *testing.T) {
	const loop = "[0,1,2,3,4,5,6,7,8,9].all(x, "
	for _, c := range [][3]string{
		{`object.metadata.name`, `variables.w == "a"`, "undefined field 'w'"},
		{`object.metadata.lables.pool`, `true`, `did you mean "labels"`},
		{`object.metadata.name`, `variables.v == 1`, "no matching overload"},
		{`object.metadata.name`, `variables.v`, "must give true or false"},
		{`object.metadata.name`, `object.metadata.name == ""`, "sees only variables"},
		{`object.metadata.labels[?"a"]`, `true`, "orValue"},
		{`1`, ``, "it is missing"},
		{`1`, `"a".matches("(")`, "invalid matches argument"},
		{`1`, strings.Repeat(loop, 7) + "true" + strings.Repeat(")", 7), "cost limit"},
		{`1`, strings.Repeat("(", 100) + "true" + strings.Repeat(")", 100), "recursion"},
		{`1`, strings.Repeat("true && ", 600) + "true", "past the limit"},
		{`object.metadata.name`, `variables.v.replace("", variables.v) == ""`, "written out"},
		{`1`, `"%.999999999f".format([1.0]) == ""`, "not offered"},
	} {
		_, err := compile(c[0], c[1])
		assert.ErrorContains(t, err, c[2], c[1])
	}
}

func TestAnAbsentFieldIsNoValue(t *testing.T) {
	_, _, err := read(t, `object.metadata.labels.none`, `true`)
	assert.ErrorContains(t, err, "variable v: no such key")
}

func TestRecordedValuesCannotMakeARuleRunLong(t *testing.T) {
	rule, err := compile(`object.spec.podCIDRs`, `variables.v.all(a, variables.v.all(b, a == b))`)
	require.NoError(t, err)
	values, budget := `{"v":[`+strings.Repeat(`"",`, 600)+`""]}`, &celrule.Budget{}
	for range 4 {
		_, err = rule.Holds(values, budget)
		require.ErrorIs(t, err, celrule.ErrLimit)
	}
	_, err = rule.Holds(`{"v":[]}`, budget)
	require.ErrorContains(t, err, "all of a recipe's rules")

	for _, forged := range []string{`{"w":[]}`, `{}`, `[`, `{"v":"` + strings.Repeat("a", 3000) + `"}`} {
		_, err = rule.Holds(forged, &celrule.Budget{})
		assert.ErrorContains(t, err, "recorded values")
	}
}

func TestAValueThatDoublesIsStopped(t *testing.T) {
	rule, err := compile(`object.metadata.name`, `[variables.v]`+strings.Repeat(".map(s, s + s + s + s)", 3)+`.size() == 1`)
	require.NoError(t, err)
	_, err = rule.Holds(`{"v":"`+strings.Repeat("a", 2000)+`"}`, &celrule.Budget{})
	assert.ErrorIs(t, err, celrule.ErrLimit)
}
