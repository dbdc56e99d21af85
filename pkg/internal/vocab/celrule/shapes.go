package celrule

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/nearest"
)

// shapes types objects for the checker. When a rule runs they are plain maps.
type shapes struct {
	types.Provider
	fields map[string]map[string]*types.Type // by the name of a type
	// sought is the first type in which a field was not found.
	sought string
}

// anyObject is a type whose metadata alone is known.
const anyObject = "Object"

func newShapes(base types.Provider) *shapes {
	return &shapes{Provider: base, fields: map[string]map[string]*types.Type{}}
}

// object is the type of a kind's objects.
func (s *shapes) object(kind string) *types.Type {
	known := map[string]reflect.Type{
		"nodes": reflect.TypeFor[corev1.Node](), "namespaces": reflect.TypeFor[corev1.Namespace](), "pods": reflect.TypeFor[corev1.Pod](),
		"services": reflect.TypeFor[corev1.Service](), "configmaps": reflect.TypeFor[corev1.ConfigMap](),
		"deployments.apps": reflect.TypeFor[appsv1.Deployment](), "daemonsets.apps": reflect.TypeFor[appsv1.DaemonSet](),
		"statefulsets.apps": reflect.TypeFor[appsv1.StatefulSet](),
	}
	if t, ok := known[kind]; ok {
		return s.of(t)
	}
	return s.declare(anyObject, map[string]*types.Type{"metadata": s.of(reflect.TypeFor[metav1.ObjectMeta]())})
}

func (s *shapes) declare(name string, fields map[string]*types.Type) *types.Type {
	name = "aicr." + name // no identifier resolves to it
	s.fields[name] = fields
	return types.NewObjectType(name)
}

// of gives a Go type as it is in JSON.
func (s *shapes) of(t reflect.Type) *types.Type {
	switch {
	case t.Kind() == reflect.Pointer:
		return s.of(t.Elem())
	case t == reflect.TypeFor[resource.Quantity](), t == reflect.TypeFor[metav1.Time](), t == reflect.TypeFor[[]byte]():
		return types.StringType
	case reflect.PointerTo(t).Implements(reflect.TypeFor[json.Marshaler]()):
		return types.DynType
	}
	switch t.Kind() {
	case reflect.String:
		return types.StringType
	case reflect.Bool:
		return types.BoolType
	case reflect.Int32, reflect.Int64:
		return types.IntType
	case reflect.Slice:
		return types.NewListType(s.of(t.Elem()))
	case reflect.Map:
		return types.NewMapType(types.StringType, s.of(t.Elem()))
	case reflect.Struct:
		return s.declare(t.Name(), s.fieldsOf(t))
	default:
		return types.DynType
	}
}

func (s *shapes) fieldsOf(t reflect.Type) map[string]*types.Type {
	fields := map[string]*types.Type{}
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" && field.Anonymous {
			maps.Copy(fields, s.fieldsOf(field.Type))
		} else if name != "" && name != "-" {
			fields[name] = s.of(field.Type)
		}
	}
	return fields
}

func (s *shapes) FindStructType(name string) (*types.Type, bool) {
	if s.fields[name] == nil {
		return s.Provider.FindStructType(name)
	}
	return types.NewTypeTypeWithParam(types.NewObjectType(name)), true
}

func (s *shapes) FindStructFieldType(name, field string) (*types.FieldType, bool) {
	switch t := s.fields[name][field]; {
	case s.fields[name] == nil:
		return s.Provider.FindStructFieldType(name, field)
	case t != nil:
		return &types.FieldType{Type: t}, true
	case name == "aicr."+anyObject:
		return &types.FieldType{Type: types.DynType}, true
	}
	if s.sought == "" {
		s.sought = name
	}
	return nil, false
}

// explain gives the first of the issues, which the others often follow from.
func (s *shapes) explain(issues *cel.Issues) error {
	first := issues.Errors()[0]
	text := strings.ReplaceAll(strings.TrimSuffix(first.Message, " (in container '')"), "aicr.", "")
	field, undefined := strings.CutPrefix(text, "undefined field ")
	switch known := slices.Sorted(maps.Keys(s.fields[s.sought])); {
	case undefined && len(known) > 0:
		text += "; " + nearest.Hint(strings.Trim(field, "'"), known)
	case text == "undeclared reference to 'object'":
		text += "; the expression sees only variables, so read it in one of those"
	case text == "undeclared reference to 'variables'":
		text += "; a variable sees only the object"
	case strings.HasPrefix(text, "found no matching overload"):
		text += "; correct the types, or convert one with int() or string()"
	}
	return fmt.Errorf("at character %d: %s", first.Location.Column()+1, text)
}
