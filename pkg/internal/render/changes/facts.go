package changes

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/imageref"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// facts are the fields of things, by their names. They hold nothing that changes by itself.
type facts map[string]map[string]string

// Side is a cluster at one time, with how it was judged.
type Side struct {
	Snapshot *snapshot.Snapshot
	Report   check.Report
	// Name is that of the cluster in its evidence.
	Name string
}

func (s Side) cluster() facts {
	fields := map[string]string{
		"name": s.Name, "Kubernetes": s.Snapshot.Server.Version, "verdict": string(s.Report.Verdict),
		"recipe": strings.TrimSpace(fmt.Sprintf("%s %.12s", s.Report.Recipe.Name, s.Report.Recipe.Digest)),
	}
	for _, list := range mainLists() {
		fields["list of "+list] = string(s.Snapshot.State(list))
	}
	return facts{"": fields}
}

func (s Side) checks() facts {
	all := facts{}
	for _, c := range s.Report.Checks {
		all[c.Name] = map[string]string{"": string(c.Status)}
	}
	return all
}

func (s Side) namesNodes() bool {
	return !slices.ContainsFunc(s.Snapshot.Nodes, func(g snapshot.NodeGroup) bool { return len(g.Members) != g.Count })
}

func fieldsOf(g snapshot.NodeGroup) map[string]string {
	fields := map[string]string{
		"driver": g.Labels[snapshot.LabelDriver], "GPU": g.Product(), "allocatable GPUs": fmt.Sprint(g.GPUs),
		"system": g.OSImage, "kernel": g.Kernel, "kubelet": g.Kubelet, "runtime": g.Runtime, "state": "ready",
	}
	if g.Cordoned {
		fields["state"] = "cordoned"
	}
	if g.NotReady {
		fields["state"] = "not ready"
	}
	return fields
}

func stateOf(n check.Node) string {
	return strings.TrimSuffix(string(n.State)+": "+strings.Join(n.Reasons, "; "), ": ")
}

func (s Side) nodes() facts {
	all := facts{}
	for _, g := range s.Snapshot.Nodes {
		for _, n := range g.Members {
			all[n.Name] = fieldsOf(g)
			for resource, amount := range n.Allocatable {
				if strings.Contains(resource, "/") && resource != "nvidia.com/gpu" { // a device, such as rdma/ib
					all[n.Name]["allocatable "+resource] = fmt.Sprint(amount)
				}
			}
		}
	}
	for _, n := range s.Report.Nodes {
		if fields := all[n.Name]; fields != nil {
			fields["state"] = stateOf(n)
		}
	}
	return all
}

// pools stands in for nodes where they have no names. A field has counts only where the nodes differ in it.
func (s Side) pools() facts {
	all := facts{}
	for name, gpu := range map[string]bool{"GPU nodes": true, "other nodes": false} {
		total, counts := 0, map[string]map[string]int{}
		for _, g := range s.Snapshot.Nodes {
			if g.GPU != gpu {
				continue
			}
			total += g.Count
			for field, value := range fieldsOf(g) {
				if counts[field] == nil {
					counts[field] = map[string]int{}
				}
				counts[field][value] += g.Count
			}
		}
		if gpu && len(s.Report.Nodes) > 0 {
			counts["state"] = map[string]int{}
			for _, n := range s.Report.Nodes {
				counts["state"][stateOf(n)] += max(1, n.Count)
			}
		}
		all[name] = map[string]string{"number": fmt.Sprint(total)}
		for field, byValue := range counts {
			values := slices.Sorted(maps.Keys(byValue))
			for i := range values {
				if len(values) > 1 {
					values[i] = fmt.Sprintf("%s on %d", cmp.Or(values[i], none), byValue[values[i]])
				}
			}
			all[name][field] = strings.Join(values, ", ")
		}
	}
	return all
}

func mainLists() []string {
	return []string{snapshot.WorkloadList("Deployment"), snapshot.WorkloadList("DaemonSet"), snapshot.WorkloadList("StatefulSet"), snapshot.ListNodes, snapshot.ListPods}
}

func settingLists() []string {
	return []string{"clusterpolicies.nvidia.com", "nvidiadrivers.nvidia.com"}
}

// NotCompared names the lists that either side was forbidden to read. No change in them is seen.
func NotCompared(a, b Side) []string {
	return slices.DeleteFunc(append(mainLists(), settingLists()...), func(list string) bool {
		return a.Snapshot.State(list) != snapshot.Forbidden && b.Snapshot.State(list) != snapshot.Forbidden
	})
}

// ordinal is in a masked name. One new name moves all that follow, so it pairs nothing.
var ordinal = regexp.MustCompile(`(\bmasked|` + regexp.QuoteMeta(snapshot.MaskedRegistry) + `/image)-\d+\b`)

func (s Side) plain(text string) string {
	if !s.Snapshot.Metadata.Masked {
		return text
	}
	return ordinal.ReplaceAllString(text, "$1")
}

// gathered are facts in which a field may have several values, as things whose names are masked share one name.
type gathered map[string]map[string][]string

func (s Side) gather(into gathered, thing, field, value string) {
	thing, field = s.plain(thing), s.plain(field)
	if into[thing] == nil {
		into[thing] = map[string][]string{}
	}
	into[thing][field] = append(into[thing][field], s.plain(value))
}

func (g gathered) facts() facts {
	all := facts{}
	for thing, fields := range g {
		all[thing] = map[string]string{}
		for field, values := range fields {
			all[thing][field] = strings.Join(slices.Compact(slices.Sorted(slices.Values(values))), ", ")
		}
	}
	return all
}

// workloads has those of the kinds that the other side lists too. The number of pods is left out, since autoscalers move it.
func (s Side) workloads(other Side) facts {
	all := gathered{}
	for _, w := range s.Snapshot.Workloads {
		if other.Snapshot.State(snapshot.WorkloadList(w.Kind)) != snapshot.Listed {
			continue
		}
		name, state := w.String(), "ready"
		if s.plain(w.Name) != w.Name {
			name = strings.TrimSpace(name + " " + w.Labels["app.kubernetes.io/name"])
		}
		if w.Desired == 0 {
			state = "no pods"
		} else if w.Ready < w.Desired {
			state = fmt.Sprintf("%d of %d ready", w.Ready, w.Desired)
		}
		s.gather(all, name, "state", state)
		s.gather(all, name, "chart", w.Labels["helm.sh/chart"])
		masked := 0
		for _, image := range w.Images {
			if ref := imageref.Parse(image); s.plain(image) == image {
				s.gather(all, name, ref.Repository(), cmp.Or(strings.Trim(ref.Tag+"@"+ref.Digest, "@"), "latest"))
			} else {
				masked++
			}
		}
		s.gather(all, name, "masked images", fmt.Sprint(masked))
		for _, pods := range w.Pods {
			for _, c := range pods.Containers {
				if c.Digest != "" {
					s.gather(all, name, digestOf+c.Image, fmt.Sprintf("%.19s", c.Digest))
				}
			}
		}
	}
	return all.facts()
}

// settings are the GPU operator's, where both sides kept them alike.
func (s Side) settings(other Side) facts {
	all := gathered{}
	for _, plural := range settingLists() {
		theirs := other.Snapshot.Lists[plural]
		if theirs.State != snapshot.Listed {
			continue
		}
		for _, o := range s.Snapshot.Lists[plural].Objects {
			name := strings.TrimSuffix(plural, ".nvidia.com") + "/" + o.Name
			s.gather(all, name, "status.state", o.Fields["status.state"])
			for path, value := range o.Fields {
				if strings.HasPrefix(path, "spec.") && theirs.Keeps(path) {
					s.gather(all, name, path, value)
				}
			}
		}
	}
	return all.facts()
}
