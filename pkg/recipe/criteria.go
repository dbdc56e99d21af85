package recipe

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/nearest"
)

// key is Criteria as an array, so that code can loop over the dimensions.
type key [6]string

var dimensions = key{"service", "accelerator", "os", "intent", "platform", "nodes"}

func (c Criteria) key() key {
	k := key{c.Service, c.Accelerator, c.OS, c.Intent, c.Platform}
	if c.Nodes != 0 {
		k[5] = strconv.Itoa(c.Nodes)
	}
	return k
}

// normal spells criteria in the one way that matching and the digest use.
func (c Criteria) normal() Criteria {
	for _, field := range []*string{&c.Service, &c.Accelerator, &c.OS, &c.Intent, &c.Platform} {
		*field = strings.ToLower(strings.TrimSpace(*field))
		if *field == "any" {
			*field = ""
		}
	}
	switch c.Service {
	case "self-managed", "self", "vanilla":
		c.Service = ""
	}
	switch c.OS {
	case "al2", "al2023":
		c.OS = "amazonlinux"
	}
	return c
}

// String lists the stated criteria, as in "service oke, accelerator a100".
func (c Criteria) String() string {
	return cmp.Or(c.key().join("%s %s", ", "), "any")
}

// name is what a recipe is called when no overlay has exactly its criteria.
func (c Criteria) name() string { return c.key().name() }

func (k key) name() string {
	words := k[:]
	words[0], words[1] = words[1], words[0] // the accelerator leads
	return cmp.Or(strings.Join(slices.DeleteFunc(words, func(w string) bool { return w == "" }), "-"), rootName)
}

func (k key) join(format, separator string) string {
	var parts []string
	for i, value := range k {
		if value != "" {
			parts = append(parts, fmt.Sprintf(format, dimensions[i], value))
		}
	}
	return strings.Join(parts, separator)
}

func (k key) specificity() int {
	n := 0
	for _, value := range k {
		if value != "" {
			n++
		}
	}
	return n
}

// without drops the values that other has too.
func (k key) without(other key) key {
	for i := range k {
		if k[i] == other[i] {
			k[i] = ""
		}
	}
	return k
}

// generalizations are all the criteria that match the query k. Looking these
// up keeps the cost of a query apart from the size of the catalog.
func (k key) generalizations() []key {
	all := []key{{}}
	for i, value := range k {
		if value == "" {
			continue
		}
		for _, general := range all {
			general[i] = value
			all = append(all, general)
		}
	}
	return all
}

// UnservedError reports a query with criteria that no applied overlay serves.
type UnservedError struct {
	// Unserved holds those criteria, and no others.
	Unserved Criteria
	message  string
}

func (e *UnservedError) Error() string { return e.message }

// checkServed refuses a recipe that would claim a criterion that it does nothing about.
func (c *Catalog) checkServed(query Criteria, applied []*overlay) error {
	left := query.key()
	for _, o := range applied {
		left = left.without(o.criteria.key())
	}
	if left == (key{}) {
		return nil
	}
	nodes, _ := strconv.Atoi(left[5])
	e := &UnservedError{Unserved: Criteria{left[0], left[1], left[2], left[3], left[4], nodes}}
	e.message = "no overlay serves " + e.Unserved.String()
	if served := query.key().without(left); served != (key{}) {
		e.message += " with " + served.join("%s %s", ", ")
	}
	e.message += "; " + c.choices(query.key(), left)
	return e
}

// choices says how a query could be changed so that it is served.
func (c *Catalog) choices(query, unserved key) string {
	var additions []string
	var known [len(key{})]map[string]bool
	for i := range known {
		known[i] = map[string]bool{}
	}
	served := map[key]bool{}
	for _, o := range wholeByName(c.overlays) {
		if o.Criteria != nil {
			served[o.criteria.key()] = true
		}
	}
	for k := range served {
		for i, value := range k {
			known[i][value] = true
		}
		if query.without(k) == (key{}) {
			additions = append(additions, "\n  "+k.without(query).join("--%s %s", " "))
		}
	}
	if len(additions) > 0 {
		slices.Sort(additions)
		return "add one of:" + strings.Join(additions, "")
	}
	for i, value := range unserved {
		delete(known[i], "")
		switch {
		case value == "" || known[i][value]:
		case len(known[i]) == 0:
			return "leave out --" + dimensions[i]
		default:
			return fmt.Sprintf("for --%s, %s", dimensions[i], nearest.Hint(value, slices.Sorted(maps.Keys(known[i]))))
		}
	}
	return "'aicr recipe list' shows the combinations that there are"
}
