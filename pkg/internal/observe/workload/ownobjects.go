package workload

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// ownObject is a queue, a claim or the like in the files.
type ownObject struct {
	snapshot.Object
	support
	header header
	source tree
	// after is how many pod templates come before it in the files.
	after int
	// merged is set once its fields are those that the API server would store.
	merged bool
}

// inCluster finds the cluster's object of the same name.
func (v *survey) inCluster(o ownObject) (snapshot.Object, bool) {
	applied := inventory{objects: v.cluster.List(o.need()).Objects}
	return applied.find(o.Namespace, o.Name)
}

// isApplied reports whether the cluster has the object already, as far as its fields are read.
func (v *survey) isApplied(o ownObject) bool {
	theirs, found := v.inCluster(o)
	for _, path := range o.fields {
		own, has := below(o.Object, path), below(theirs, path)
		if o.plural == namespaces && !o.merged { // applying one keeps its other labels
			maps.DeleteFunc(has, func(key, _ string) bool { _, set := own[key]; return !set })
		}
		isWritten := !strings.HasPrefix(path, "status.")
		found = found && (!isWritten || maps.Equal(own, has) && o.Fields[path] == theirs.Fields[path])
	}
	return found
}

// awaits reports whether the files hold an object that the API server has not seen as they have it.
func (v *survey) awaits(plural, namespace, name string) bool {
	return slices.ContainsFunc(v.own, func(o ownObject) bool {
		return o.plural == plural && o.Namespace == namespace && (name == anyName || o.Name == name) && !v.isApplied(o)
	})
}

const anyName = "*"

// readOrder notes an object that the API server wants first, and that the files have later.
// A controller tries its pods again, so only a Pod needs more than its namespace.
func (g *gang) readOrder() {
	needs := map[string]string{namespaces: g.Metadata.Namespace}
	if pod, bare := g.spec.(*barePod); bare {
		spec := pod.templates()[0].Spec.Source
		needs[serviceAccounts] = spec.at("serviceAccountName").text()
		needs[runtimeClasses] = spec.at("runtimeClassName").text()
		needs[priorityClasses] = spec.at("priorityClassName").text()
	}
	for plural, name := range needs {
		i := slices.IndexFunc(g.own, func(o ownObject) bool {
			return o.plural == plural && o.Name == name && (o.Namespace == "" || o.Namespace == g.Metadata.Namespace)
		})
		if i < 0 || g.own[i].after <= g.after {
			continue
		}
		if _, found := g.inCluster(g.own[i]); !found {
			g.note("applied-late", 0, g.own[i].header.Kind.value, name)
		}
	}
}

// namesOwnObject reports whether a refusal names one of the files' own objects
// that the cluster lacks, as a webhook does that looks for a queue or a runtime.
func (v *survey) namesOwnObject(refusal, except string) bool {
	words := strings.FieldsFunc(refusal, func(r rune) bool { return strings.ContainsRune(" \"'`<>,:;/", r) })
	return slices.ContainsFunc(v.own, func(o ownObject) bool {
		_, found := v.inCluster(o)
		return !found && o.Name != except && slices.Contains(words, o.Name)
	})
}

// tryOwnObjects asks the API server about the files' own objects, which count as applied only if, and as, it would take them.
func (v *survey) tryOwnObjects() {
	for i, o := range v.own[:min(len(v.own), maxTemplates)] {
		version := apiVersionForm.FindStringSubmatch(o.header.APIVersion)
		if v.dryRun == nil || version == nil || o.Namespace != "" && !isNamespaceName(o.Namespace) {
			continue
		}
		namespace := o.Namespace
		if namespace != "" && !v.mayHaveNamespace(namespace) {
			namespace = standInNamespace
		}
		answer, err := v.dryRun(o.plural, version[1], namespace, forCreation(o.source, namespace, namespace != o.Namespace))
		refusal := answer.Refusal
		counts := namespace == o.Namespace && !v.namesOwnObject(refusal, o.Name) && !strings.Contains(refusal, "could not find the requested resource")
		switch {
		case answer.After != nil && answer.Exists:
			v.own[i].merge(answer.After)
		case refusal != "" && (counts || isOfTheObjectAlone(refusal)):
			v.ownRefused = append(v.ownRefused, refusal)
		case err != nil:
			v.ownUntried = cmp.Or(v.ownUntried, err)
		case !answer.Judged && namespace == o.Namespace && !v.isApplied(o):
			v.ownBarred = append(v.ownBarred, o)
		}
	}
}

// merge takes the object as the server would store it, with what it keeps of the earlier one.
func (o *ownObject) merge(after []byte) {
	root, err := yamldoc.Parse("", after)
	if err != nil {
		return
	}
	if fields, err := o.fieldsOf("", root); err == nil {
		o.Fields, o.merged = fields, true
	}
}
