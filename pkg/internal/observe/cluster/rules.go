package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/celrule"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// A reader reads one rule's variables from each object that the rule is for.
type reader struct {
	rule   recipe.Rule
	code   *celrule.Rule
	record snapshot.RuleRecord
	// stopped is the error of a variable that ran past a limit. It is not run again.
	stopped error
}

// readersByList puts together the rules that one list serves. Leaves share rules, so each is taken once.
func readersByList(rules []recipe.Rule) (map[string][]*reader, error) {
	byList := map[string][]*reader{}
	for _, rule := range rules {
		r := &reader{rule: rule, record: snapshot.NewRuleRecord(rule)}
		key := r.need().Key()
		if slices.ContainsFunc(byList[key], func(had *reader) bool { return had.record.Name == rule.Name && had.record.Reads == r.record.Reads }) {
			continue
		}
		var err error
		r.code, err = celrule.Compile(celrule.Source{Type: rule.For.ListedType(), Variables: rule.Variables, Expression: rule.Expression})
		if err := cmp.Or(rule.For.Validate(), err); err != nil {
			return nil, fmt.Errorf("rule %s: %w", rule.Name, err)
		}
		byList[key] = append(byList[key], r)
	}
	return byList, nil
}

func (r *reader) need() snapshot.Need {
	return snapshot.Need{Type: r.rule.For.ListedType(), Namespace: r.rule.For.Namespace}
}

// A reading is what was read of one object. Equal ones make a group.
type reading struct {
	reader         *reader
	values, unread string
}

type readings map[reading]snapshot.RuleGroup

func (r *reader) read(object unstructured.Unstructured, into readings) {
	of := r.rule.For
	if of.Name != "" && of.Name != object.GetName() || !labels.SelectorFromValidatedSet(of.Labels).Matches(labels.Set(object.GetLabels())) {
		return
	}
	id, err := reading{reader: r}, r.stopped
	if err == nil {
		id.values, err = r.code.Read(object.Object)
	}
	if errors.Is(err, celrule.ErrLimit) {
		r.stopped = err
	}

	cause := ""
	if fault, ok := errors.AsType[*celrule.Error](err); ok {
		id.unread, cause = fault.Variable, fault.Cause.Error()
	}
	g := into[id]
	into[id] = snapshot.RuleGroup{
		Values: id.values, Unread: id.unread, Cause: cmp.Or(g.Cause, cause),
		Count: g.Count + 1, Names: append(g.Names, path.Join(object.GetNamespace(), object.GetName())),
	}
}

// readRules lists one type for all its readers. It asks for JSON, in which an object is as its author knows it.
func (c *Client) readRules(ctx context.Context, readers []*reader, version string) (snapshot.State, error) {
	need := readers[0].need()
	from := source{path: listPath(need.Type, version, need.Namespace), accept: acceptJSON, builtin: isBuiltin(need.Type)}
	all, state, err := list(ctx, c, from, func(all *readings, i item) error {
		var object unstructured.Unstructured
		if err := utiljson.Unmarshal(i.data, &object.Object); err != nil {
			return err
		}
		if *all == nil {
			*all = readings{}
		}
		for _, r := range readers {
			r.read(object, *all)
		}
		return nil
	})
	for id, g := range all {
		slices.Sort(g.Names)
		id.reader.record.Groups = append(id.reader.record.Groups, g)
	}
	return state, err
}

// joinRules gives the snapshot the readers' records, once its GPU nodes are known.
func (o *observation) joinRules() {
	s := o.snapshot
	for _, key := range slices.Sorted(maps.Keys(o.readers)) {
		for _, r := range o.readers[key] {
			record := r.record
			slices.SortFunc(record.Groups, func(a, b snapshot.RuleGroup) int {
				return cmp.Or(cmp.Compare(a.Unread, b.Unread), cmp.Compare(a.Values, b.Values))
			})
			if r.rule.For.Type == recipe.GPUNodes {
				record = record.Without(withoutGPUs(s, record))
			}
			if record.State == snapshot.Forbidden && o.lacksNamespace(r.rule.For.Namespace) {
				record.State = snapshot.Listed
			}
			s.Rules = append(s.Rules, record)
		}
	}
}

// withoutGPUs also has a node that came after the first list of nodes.
func withoutGPUs(s *snapshot.Snapshot, record snapshot.RuleRecord) map[string]bool {
	names := map[string]bool{}
	for _, g := range record.Groups {
		for _, name := range g.Names {
			names[name] = true
		}
	}
	for _, g := range s.GPUNodes() {
		for _, n := range g.Members {
			delete(names, n.Name)
		}
	}
	return names
}
