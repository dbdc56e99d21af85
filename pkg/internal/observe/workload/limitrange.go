package workload

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// limitRangeItem is one entry of a LimitRange.
type limitRangeItem struct {
	name string
	corev1.LimitRangeItem
}

// itemsBelow returns the items of a list in an object, each under the object's name.
func itemsBelow(o snapshot.Object, path string) []snapshot.Object {
	var all []snapshot.Object
	for i := 0; ; i++ {
		fields := below(o, path+"."+strconv.Itoa(i))
		if len(fields) == 0 {
			return all
		}
		all = append(all, snapshot.Object{Name: o.Name, Fields: fields})
	}
}

func (g *gang) limitRangeItems() []limitRangeItem {
	var all []limitRangeItem
	for _, o := range g.inventories[limitRanges].objects {
		if o.Namespace != g.Metadata.Namespace {
			continue
		}
		for _, entry := range itemsBelow(o, "spec.limits") {
			list := func(key string) corev1.ResourceList { return quantities(below(entry, key)) }
			item := corev1.LimitRangeItem{
				Type: corev1.LimitType(entry.Fields["type"]), Min: list("min"), Max: list("max"), MaxLimitRequestRatio: list("maxLimitRequestRatio"),
			}
			// The API server completes a LimitRange so. One from a file has not been through it.
			item.Default = overlaid(item.Max, list("default"))
			item.DefaultRequest = overlaid(overlaid(item.Min, item.Default), list("defaultRequest"))
			all = append(all, limitRangeItem{o.Name, item})
		}
	}
	return all
}

// withDefaults returns a copy. It takes a missing request from the container's own limit, and only then from a LimitRange.
func withDefaults(pod *corev1.Pod, items []limitRangeItem) *corev1.Pod {
	pod = pod.DeepCopy()
	for _, containers := range [][]corev1.Container{pod.Spec.Containers, pod.Spec.InitContainers} {
		for i := range containers {
			r := &containers[i].Resources
			r.Requests = overlaid(r.Limits, r.Requests)
			for _, item := range items {
				if item.Type == corev1.LimitTypeContainer {
					r.Requests, r.Limits = overlaid(item.DefaultRequest, r.Requests), overlaid(item.Default, r.Limits)
				}
			}
		}
	}
	return pod
}

func (g *gang) readLimitRanges(set *podSet) {
	g.readForAdmission(limitRanges, 0)
	pod := set.defaulted
	for _, item := range g.limitRangeItems() {
		var held []corev1.ResourceRequirements
		switch item.Type {
		case corev1.LimitTypePod:
			options := resourcehelper.PodResourcesOptions{ExcludeOverhead: true}
			held = append(held, corev1.ResourceRequirements{Requests: resourcehelper.PodRequests(pod, options), Limits: resourcehelper.PodLimits(pod, options)})
		case corev1.LimitTypeContainer:
			for _, c := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
				held = append(held, c.Resources)
			}
		}
		for _, r := range held {
			for name := range overlaid(item.MaxLimitRequestRatio, item.DefaultRequest) { // these have every resource that it names
				if bound := item.brokenBound(name, r); bound != "" {
					g.note("limit-range", set.line, bound, item.name+" for "+string(name))
				}
			}
		}
	}
}

// brokenBound names a bound on one resource that a container or a pod does not keep, if there is one.
func (item limitRangeItem) brokenBound(name corev1.ResourceName, r corev1.ResourceRequirements) string {
	request, requested := r.Requests[name]
	limit, limited := r.Limits[name]
	if least, ok := item.Min[name]; ok && (!requested || request.Cmp(least) < 0 || limited && limit.Cmp(least) < 0) {
		return "min"
	}
	if most, ok := item.Max[name]; ok && (!limited || limit.Cmp(most) > 0 || request.Cmp(most) > 0) {
		return "max"
	}
	if ratio, ok := item.MaxLimitRequestRatio[name]; ok &&
		(request.IsZero() || limit.IsZero() || limit.AsApproximateFloat64()/request.AsApproximateFloat64() > ratio.AsApproximateFloat64()+1e-9) {
		return "maxLimitRequestRatio"
	}
	if _, ok := item.Default[name]; ok && item.Type == corev1.LimitTypeContainer && request.Cmp(limit) > 0 {
		return "default limit"
	}
	return ""
}
