package snapshot

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// RuleRecord is what a rule's variables read of a cluster.
type RuleRecord struct {
	Name string `yaml:"name"`
	// Reads is a digest of the rule's objects and variables, so that an edited rule is not judged on these values.
	Reads string `yaml:"reads"`
	State State  `yaml:"state"`
	// OfNodes is set if the objects are nodes, which a node selector narrows.
	OfNodes bool        `yaml:"ofNodes,omitempty"`
	Groups  []RuleGroup `yaml:"groups,omitempty"`
}

// RuleGroup is a number of objects with the same values.
type RuleGroup struct {
	// Values are a JSON object, by variable.
	Values string `yaml:"values,omitempty"`
	// Unread names a variable that could not be read, in place of the values.
	Unread string `yaml:"unread,omitempty"`
	Count  int    `yaml:"count"`
	// Cause, which says why, and Names may be private. They are never published.
	Cause string   `yaml:"cause,omitempty"`
	Names []string `yaml:"names,omitempty,flow"`
}

// NewRuleRecord returns the record of a rule that was not collected.
func NewRuleRecord(rule recipe.Rule) RuleRecord {
	data, _ := json.Marshal(recipe.Rule{For: rule.For, Variables: rule.Variables}) // it has only texts
	sum := sha256.Sum256(data)
	return RuleRecord{Name: rule.Name, Reads: hex.EncodeToString(sum[:16]), State: NotCollected, OfNodes: rule.For.ListedType() == ListNodes}
}

// Rule returns what was recorded for a rule as it is now.
func (s *Snapshot) Rule(rule recipe.Rule) RuleRecord {
	none := NewRuleRecord(rule)
	for _, record := range s.Rules {
		if record.Name == none.Name && record.Reads == none.Reads && slices.Contains([]State{Listed, NotServed, Forbidden}, record.State) {
			return record
		}
	}
	return none
}

// Without returns the record less the objects of those names.
func (r RuleRecord) Without(gone map[string]bool) RuleRecord {
	groups := r.Groups
	r.Groups = nil
	for _, g := range groups {
		kept := slices.DeleteFunc(slices.Clone(g.Names), func(name string) bool { return gone[name] })
		g.Count, g.Names = g.Count-(len(g.Names)-len(kept)), kept
		if g.Count > 0 {
			r.Groups = append(r.Groups, g)
		}
	}
	return r
}

// publish discloses the values as they are: the rule's author chose them.
func (r RuleRecord) publish() RuleRecord {
	out := RuleRecord{Name: r.Name, Reads: r.Reads, State: r.State}
	for _, g := range r.Groups {
		out.Groups = append(out.Groups, RuleGroup{Values: g.Values, Unread: g.Unread, Count: g.Count})
	}
	return out
}
