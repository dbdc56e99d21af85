package scheduling

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// Endless is where amounts stop growing, so that no sum of a few overflows.
const Endless = math.MaxInt64 / 8

// Times multiplies two amounts that are not negative.
func Times(a, b int64) int64 {
	if b != 0 && a > Endless/b {
		return Endless
	}
	return a * b
}

// Plus adds two amounts that are at most Endless.
func Plus(a, b int64) int64 { return min(a+b, Endless) }

// Add puts n times more into total.
func Add(total, more snapshot.Resources, n int64) {
	for name, amount := range more {
		if amount = Times(amount, n); amount > 0 {
			total[name] = Plus(total[name], amount)
		}
	}
}

// Quantity writes an amount of a resource as Kubernetes would.
func Quantity(name string, amount int64) string {
	switch name = strings.TrimPrefix(name, "limits."); {
	case name == "cpu":
		return resource.NewMilliQuantity(amount, resource.DecimalSI).String()
	case name != "memory" && name != "ephemeral-storage" && !strings.HasPrefix(name, "hugepages-"):
		return strconv.FormatInt(amount, 10)
	}
	return slices.MinFunc([]string{
		resource.NewQuantity(amount, resource.BinarySI).String(), resource.NewQuantity(amount, resource.DecimalSI).String(),
	}, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
}

// Describe lists amounts: "cpu 3500m, memory 4296Mi".
func Describe(r snapshot.Resources) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(r)) {
		parts = append(parts, fmt.Sprintf("%s %s", name, Quantity(name, r[name])))
	}
	return cmp.Or(strings.Join(parts, ", "), "no resources")
}
