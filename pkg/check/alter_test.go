package check_test

import (
	"reflect"
	"slices"
	"strings"
)

// An alterer changes each value of a record in turn, calls try, and puts the value back.
type alterer struct {
	// fields are those that it changes, as Type.Field. It notes all that it meets in met.
	fields []string
	met    map[string]bool
	try    func()
}

func (a alterer) with(v reflect.Value, others ...any) {
	old := reflect.ValueOf(v.Interface())
	for _, other := range others {
		v.Set(reflect.ValueOf(other).Convert(v.Type()))
		a.try()
	}
	v.Set(old)
}

func (a alterer) walk(v reflect.Value) {
	switch v.Kind() {
	case reflect.Bool:
		a.with(v, !v.Bool())
	case reflect.Int, reflect.Int64:
		a.with(v, 0, v.Int()-1, v.Int()+1)
	case reflect.Float64:
		a.with(v, 0.0, v.Float()*0.9, v.Float()*100)
	case reflect.String:
		if text := v.String(); text == "" {
			a.with(v, "other")
		} else {
			// The first of these is another name, or an earlier version.
			a.with(v, strings.Map(lowerDigit, text)+"-9", "")
		}
	case reflect.Pointer:
		if !v.IsNil() {
			a.with(v, reflect.Zero(v.Type()).Interface())
			a.walk(v.Elem())
		}
	case reflect.Slice:
		for i := range v.Len() {
			a.with(v, reflect.AppendSlice(v.Slice3(0, i, i), v.Slice(i+1, v.Len())).Interface())
			a.walk(v.Index(i))
		}
	case reflect.Map:
		a.walkMap(v)
	case reflect.Struct:
		for field, value := range v.Fields() {
			name := v.Type().Name() + "." + field.Name
			if field.IsExported() && (a.fields == nil || slices.Contains(a.fields, name)) {
				a.met[name] = true
				a.walk(value)
			}
		}
	}
}

func lowerDigit(r rune) rune {
	if r >= '1' && r <= '9' {
		return r - 1
	}
	return r
}

func (a alterer) walkMap(m reflect.Value) {
	keys := m.MapKeys()
	slices.SortFunc(keys, func(x, y reflect.Value) int { return strings.Compare(x.String(), y.String()) })
	for _, key := range keys {
		old := m.MapIndex(key)
		m.SetMapIndex(key, reflect.Value{})
		a.try()

		item := reflect.New(old.Type()).Elem()
		item.Set(old)
		inner := a
		inner.try = func() {
			m.SetMapIndex(key, item)
			a.try()
		}
		inner.walk(item)
		m.SetMapIndex(key, old)
	}
}
