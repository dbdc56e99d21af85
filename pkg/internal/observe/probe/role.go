package probe

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/internal/observe/release"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// A Role gathers the rights that runs need.
type Role struct {
	name     string
	readOnly bool
	// rules are by namespace. Those of the whole cluster are under "".
	rules map[string][]rbacv1.PolicyRule
	// releases are the namespaces whose Secrets are read. Those rights have a name of their own.
	releases []string
}

// reading has watch for --wait. It shows nothing that list does not.
func reading() []string { return []string{"list", "watch"} }

// NewRole starts with the lists that every snapshot has.
func NewRole(readOnly bool) *Role {
	r := &Role{name: "aicr-validate", readOnly: readOnly, rules: map[string][]rbacv1.PolicyRule{}}
	if readOnly {
		r.name = "aicr-read-only"
	}
	for _, resource := range []string{"nodes", "namespaces", "pods", "daemonsets.apps", "deployments.apps", "statefulsets.apps"} {
		r.allow("", check.Right{Type: resource, Verbs: reading()})
	}
	return r
}

// Read adds the lists that checks need. One of a single namespace, such as of its ConfigMaps, is granted only there.
func (r *Role) Read(needs snapshot.Needs) {
	for _, need := range needs.Objects {
		r.allow(need.Namespace, check.Right{Type: need.Type, Verbs: reading(), Names: strings.Fields(need.Only)})
	}
	for _, rule := range needs.Rules {
		r.allow(rule.For.Namespace, check.Right{Type: rule.For.ListedType(), Verbs: reading()})
	}
	for _, c := range needs.Installs {
		r.allow("", check.Right{Type: release.FluxType, Verbs: reading()})
		r.allow("", check.Right{Type: release.ArgoType, Verbs: reading()})
		if needs.HelmRecords {
			r.releases = append(r.releases, release.NamespaceOf(c))
		}
	}
}

// Probe adds what the probes of those checks need.
func (r *Role) Probe(of *recipe.Recipe, checks []string) {
	for _, name := range checks {
		for _, right := range definedFor(name).Rights(of) {
			r.allow("", right)
		}
	}
}

func (r *Role) allow(namespace string, right check.Right) {
	plural, group, _ := strings.Cut(right.Type, ".")
	r.rules[namespace] = append(r.rules[namespace],
		rbacv1.PolicyRule{APIGroups: []string{group}, Resources: []string{plural}, Verbs: right.Verbs, ResourceNames: right.Names})
}

// DropNamespaced leaves only the ClusterRole, and returns the namespaces that had a Role.
func (r *Role) DropNamespaced() []string {
	namespaces := slices.Sorted(maps.Keys(r.rules))[1:]
	r.rules = map[string][]rbacv1.PolicyRule{"": r.rules[""]}
	return namespaces
}

// Manifests returns the roles as YAML. With an account, as NAMESPACE/NAME, it also makes and binds that.
func (r *Role) Manifests(account string) ([]byte, error) {
	home, name, _ := strings.Cut(account, "/")
	if account != "" && len(validation.IsDNS1123Label(home))+len(validation.IsDNS1123Subdomain(name)) > 0 {
		return nil, fmt.Errorf("%q is no service account; write NAMESPACE/NAME, such as default/aicr", account)
	}
	var objects []object
	for _, namespace := range slices.Sorted(maps.Keys(r.rules)) {
		objects = append(objects, grant(r.name, namespace, merge(r.rules[namespace]), account)...)
	}
	for _, namespace := range slices.Compact(slices.Sorted(slices.Values(r.releases))) {
		secrets := rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"secrets"}, Verbs: reading()}
		objects = append(objects, grant("aicr-read-releases", namespace, []rbacv1.PolicyRule{secrets}, account)...)
	}
	if account != "" {
		objects = append(objects, object{"apiVersion": "v1", "kind": "ServiceAccount", "metadata": object{"namespace": home, "name": name}})
		if !r.readOnly {
			objects = append(r.confinement("system:serviceaccount:"+home+":"+name), objects...)
		}
	}
	var documents [][]byte
	for _, o := range objects {
		document, err := yaml.Marshal(o)
		if err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
	return bytes.Join(documents, []byte("---\n")), nil
}

// grant makes a Role, or a ClusterRole if the namespace is "", and binds it to the account if there is one.
func grant(name, namespace string, rules []rbacv1.PolicyRule, account string) []object {
	kind, metadata := "ClusterRole", object{"name": name}
	if namespace != "" {
		kind, metadata["namespace"] = "Role", namespace
	}
	role := object{"apiVersion": rbacv1.GroupName + "/v1", "kind": kind, "metadata": metadata, "rules": rules}
	home, user, bound := strings.Cut(account, "/")
	if !bound {
		return []object{role}
	}
	return []object{role, {
		"apiVersion": rbacv1.GroupName + "/v1", "kind": kind + "Binding", "metadata": metadata,
		"roleRef":  rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: kind, Name: name},
		"subjects": []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: home, Name: user}},
	}}
}

// confinement refuses the user's writes outside the probes' namespaces. Reviews
// of one's own access, as 'kubectl auth can-i' makes, are exempt from such policies.
func (r *Role) confinement(user string) []object {
	const version = "admissionregistration.k8s.io/v1"
	all := []string{"*"}
	return []object{
		kind{apiVersion: version, name: "ValidatingAdmissionPolicy"}.object(r.name, object{
			"matchConstraints": object{"resourceRules": []object{{
				"apiGroups": all, "apiVersions": all, "resources": all, "operations": []string{"CREATE", "UPDATE", "DELETE"},
			}}},
			"matchConditions": []object{{"name": "aicr", "expression": fmt.Sprintf("request.userInfo.username == '%s'", user)}},
			"validations": []object{{
				"expression": fmt.Sprintf("(request.resource.resource == 'namespaces' ? request.name : request.namespace).startsWith('%s')", namespacePrefix),
				"message":    "this account may write only in namespaces named " + namespacePrefix + "*",
			}},
		}),
		kind{apiVersion: version, name: "ValidatingAdmissionPolicyBinding"}.object(r.name,
			object{"policyName": r.name, "validationActions": []string{"Deny"}}),
	}
}

// merge makes one rule of those for the same objects, then one of those that differ only in the resource.
func merge(rules []rbacv1.PolicyRule) []rbacv1.PolicyRule {
	rules = mergeBy(rules, func(r rbacv1.PolicyRule) string { return fmt.Sprint(r.APIGroups, r.Resources, r.ResourceNames) })
	return mergeBy(rules, func(r rbacv1.PolicyRule) string { return fmt.Sprint(r.APIGroups, r.Verbs, r.ResourceNames) })
}

func mergeBy(rules []rbacv1.PolicyRule, key func(rbacv1.PolicyRule) string) []rbacv1.PolicyRule {
	union := func(a, b []string) []string { return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b)))) }
	byKey := map[string]rbacv1.PolicyRule{}
	for _, rule := range rules {
		k := key(rule)
		rule.Resources, rule.Verbs = union(byKey[k].Resources, rule.Resources), union(byKey[k].Verbs, rule.Verbs)
		byKey[k] = rule
	}
	var merged []rbacv1.PolicyRule
	for _, k := range slices.Sorted(maps.Keys(byKey)) {
		merged = append(merged, byKey[k])
	}
	return merged
}
