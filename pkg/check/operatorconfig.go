package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/checkname"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

func configChecks() []definition {
	return []definition{{
		name: "operator-config", phase: checkname.Deployment,
		passes: "The ClusterPolicy has each value that the recipe sets for the GPU operator: see [images and " +
			"versions](bom.md).",
		inapplicable: "no GPU operator, or no such value",
		needs:        configNeeds,
		revisions:    []revision{{judge: judgeOperatorConfig(policyNameV1)}, {judge: judgeOperatorConfig(policyName)}},
	}}
}

// What the GPU operator's chart copies from its values into the ClusterPolicy,
// as of v26.3: these keys of these blocks, less what only makes other objects.
const (
	policyBlocks = `hostPaths daemonsets validator mig psa cdi driver vgpuManager kataManager vfioManager
		vgpuDeviceManager ccManager toolkit devicePlugin dcgm dcgmExporter gfd migManager nodeStatusExporter
		gds gdrcopy sandboxWorkloads sandboxDevicePlugin kataSandboxDevicePlugin`
	policyKeys = `enabled repository image version imagePullPolicy imagePullSecrets resources env args hostNetwork
		rootFS driverInstallDir labels annotations tolerations priorityClassName updateStrategy rollingUpdate
		plugin cuda driver toolkit vfioPCI vgpuManager vgpuDevices strategy default nriPluginEnabled
		useNvidiaDriverCRD kernelModuleType usePrecompiled startupProbe livenessProbe readinessProbe rdma manager
		repoConfig certConfig licensingConfig virtualTopology kernelModuleConfig secretEnv upgradePolicy
		driverManager config defaultMode installDir serviceMonitor service hostPID hpcJobMapping enablePodLabels
		enablePodUID podLabelAllowlistRegex gpuClientsConfig defaultWorkload mode`
	policyOperatorKeys = `runtimeClass defaultGPUMode initContainer use_ocp_driver_toolkit`
)

// policyPath is where the ClusterPolicy holds a value, or "" if it does not.
func policyPath(path string) string {
	path = strings.NewReplacer(
		"driver.nvidiaDriverCRD.enabled", "driver.useNvidiaDriverCRD",
		"upgradePolicy.gpuPodDeletion.", "upgradePolicy.podDeletion.",
	).Replace(path)
	keys := append(strings.Split(path, "."), "", "")
	among := func(words, key string) bool { return slices.Contains(strings.Fields(words), key) }
	switch {
	case keys[1] == "config" && among("create data", keys[2]):
		return ""
	case keys[0] == "operator" && among(policyOperatorKeys, keys[1]), among(policyBlocks, keys[0]) && among(policyKeys, keys[1]):
		return "spec." + path
	}
	return ""
}

// settings are Helm values in the form of a snapshot's fields.
type settings struct {
	scalars map[string]string
	lengths map[string]int // of the lists
}

func settingsOf(values map[string]any) settings {
	s := settings{scalars: map[string]string{}, lengths: map[string]int{}}
	for key, value := range values {
		s.add(key, value)
	}
	return s
}

// add leaves out what is empty, since the chart then takes its own default.
func (s settings) add(path string, value any) {
	switch v := value.(type) {
	case map[string]any:
		for key, item := range v {
			s.add(path+"."+key, item)
		}
	case []any:
		s.lengths[path] = len(v)
		for i, item := range v {
			s.add(path+"."+strconv.Itoa(i), item)
		}
	case float64:
		s.scalars[path] = strconv.FormatFloat(v, 'f', -1, 64)
	default:
		if v != nil && v != "" {
			s.scalars[path] = fmt.Sprint(v)
		}
	}
}

// need asks for every item of a list, so that one too many shows.
func (s settings) need(policy string) snapshot.Need {
	need := snapshot.Need{Type: clusterPolicies, Name: policy, Local: []string{"spec"}}
	for path := range s.scalars {
		if path = policyPath(path); path != "" {
			keys := strings.Split(path, ".")
			for i, key := range keys {
				if _, err := strconv.Atoi(key); err == nil {
					keys[i] = "*"
				}
			}
			need.Fields = append(need.Fields, strings.Join(keys, "."))
		}
	}
	need.Fields = slices.Compact(slices.Sorted(slices.Values(need.Fields)))
	return need
}

func configNeeds(r *recipe.Recipe) snapshot.Needs {
	c := r.Component(gpuOperator)
	if c == nil {
		return snapshot.Needs{}
	}
	wanted := settingsOf(c.Values)
	need := wanted.need(policyName(*c))
	return snapshot.Needs{Objects: []snapshot.Need{need}, Words: append(slices.Collect(maps.Values(wanted.scalars)), need.Name)}
}

// judgeOperatorConfig takes what names the ClusterPolicy.
func judgeOperatorConfig(policy func(recipe.Component) string) func(input) Result {
	return func(in input) Result { return operatorConfig(in, policy) }
}

func operatorConfig(in input, policy func(recipe.Component) string) Result {
	c := in.recipe.Component(gpuOperator)
	if c == nil {
		return notApplicable("the recipe does not install " + gpuOperator)
	}
	var f findings
	wanted := settingsOf(c.Values)
	need, compared := wanted.need(policy(*c)), 0
	if list := in.snapshot.List(need); f.known(need.Type, list.State) {
		i := slices.IndexFunc(list.Objects, func(o snapshot.Object) bool { return o.Name == need.Name })
		switch {
		case i >= 0:
			compared = f.policy(wanted, list.Objects[i].Fields)
		case need.Name != "" || len(list.Objects) == 0:
			f.failf("%s: %s/%s is missing", gpuOperator, need.Type, cmp.Or(need.Name, "*"))
		default:
			for _, o := range list.Objects {
				compared = f.policy(wanted, o.Fields)
			}
		}
	}
	r := f.result("the ClusterPolicy has the GPU operator's values", "the ClusterPolicy has the recipe's "+plural(compared, "value"),
		"Upgrade the gpu-operator release with the recipe's values ('aicr recipe --values-dir DIR' writes them).")
	if r.Status == Passed && compared == 0 {
		r = notApplicable("the recipe sets no value that the ClusterPolicy holds")
	}
	if rest := notCompared(in.recipe, wanted); rest != "" {
		r.Reason += "; " + rest
	}
	return r
}

func (f *findings) policy(wanted settings, fields map[string]string) (compared int) {
	for _, path := range slices.Sorted(maps.Keys(wanted.scalars)) {
		field, want := policyPath(path), wanted.scalars[path]
		if field == "" {
			continue
		}
		compared++
		got, set := fields[field]
		// The chart leaves out most keys that are false or 0, but never a
		// switch, and the operator takes some that are unset to be on.
		omitted := !set && (want == "false" || want == "0") && !strings.HasSuffix(path, ".enabled")
		if got != want && !omitted {
			f.failf("%s: %s is %s in the ClusterPolicy, and %s in the recipe", gpuOperator, path, cmp.Or(got, "unset"), want)
		}
		for list, n := range wanted.lengths {
			if rest, ok := strings.CutPrefix(path, list+".0"); ok && policyPath(list) != "" {
				if _, more := fields[policyPath(list)+"."+strconv.Itoa(n)+rest]; more {
					f.failf("%s: %s has more than the recipe's %s in the ClusterPolicy", gpuOperator, list, plural(n, "item"))
				}
			}
		}
	}
	return compared
}

// notCompared names what the evidence says nothing about.
func notCompared(r *recipe.Recipe, wanted settings) string {
	var names, blocks []string
	for _, c := range r.Components {
		if c.Name != gpuOperator {
			names = append(names, c.Name)
		}
	}
	for path := range wanted.scalars {
		if policyPath(path) == "" {
			keys := strings.Split(path, ".")
			blocks = append(blocks, strings.Join(keys[:min(2, len(keys))], "."))
		}
	}
	if slices.Sort(blocks); len(blocks) > 0 {
		names = append(names, gpuOperator+"'s "+strings.Join(slices.Compact(blocks), " and "))
	}
	if len(names) == 0 {
		return ""
	}
	return "values not compared: " + strings.Join(names, ", ")
}
