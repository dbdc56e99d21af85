package report

import (
	"fmt"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/safetext"
)

// notJudged has a line for each of the first namespaces.
func notJudged(workloads []check.SurveyedWorkload) string {
	const mostNamespaces, mostNames = 10, 4
	var namespaces []string
	names := map[string][]string{}
	for _, w := range workloads {
		if names[w.Namespace] == nil {
			namespaces = append(namespaces, w.Namespace)
		}
		names[w.Namespace] = append(names[w.Namespace], w.Name)
	}

	var out strings.Builder
	out.WriteString("\nNOT JUDGED\n")
	for _, namespace := range namespaces[:min(len(namespaces), mostNamespaces)] {
		out.WriteString(safetext.Wrap("  - ", "in "+namespace+": "+firstFew(names[namespace], mostNames)))
	}
	if more := len(namespaces) - mostNamespaces; more > 0 {
		out.WriteString(safetext.Wrap("  - ", fmt.Sprintf("workloads in %d more namespaces, which --format json has", more)))
	}
	out.WriteString(safetext.Wrap("  - ", "versions, settings and whether a GPU computes: those need a recipe"))
	return out.String()
}

func firstFew(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// nextStep ends a run that had no recipe.
func nextStep(s *check.Survey) string {
	const pin = "  aicr recipe init -o recipe.yaml\n"
	switch {
	case s.Nearest == "" && len(s.Components) == 0:
		return "\nOnce it runs a GPU stack, pin that with:\n" + pin
	case s.Nearest == "":
		return "\nNo recipe is for such a cluster. To pin what it runs:\n" + pin
	case len(s.NearestAlsoHas) == 0:
		return "\nTo check it against the nearest recipe:\n  aicr validate --read-only -r " + safetext.Terminal(s.Nearest) + "\n"
	}
	nearest := fmt.Sprintf("The nearest recipe is %s, which also has %s. To pin what this cluster runs:", s.Nearest, firstFew(s.NearestAlsoHas, 3))
	return "\n" + safetext.Wrap("", nearest) + pin
}
