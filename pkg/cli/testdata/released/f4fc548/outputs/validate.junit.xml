<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="a100-oke-ubuntu-training-kubeflow" tests="19" failures="2" errors="0" skipped="7">
  <testsuite name="readiness" tests="5" failures="1" errors="0" skipped="0">
    <testcase name="criteria-match" classname="readiness">
      <failure message="service is eks, not oke, on 4 of 4 GPU nodes (hushcorp-gpu-0, hushcorp-gpu-1, hushcorp-gpu-2 and 1 more); accelerator is gb200, not a100, on 4 of 4 GPU nodes (hushcorp-gpu-0, hushcorp-gpu-1, hushcorp-gpu-2 and 1 more)">service is eks, not oke, on 4 of 4 GPU nodes (hushcorp-gpu-0, hushcorp-gpu-1, hushcorp-gpu-2 and 1 more)&#xA;accelerator is gb200, not a100, on 4 of 4 GPU nodes (hushcorp-gpu-0, hushcorp-gpu-1, hushcorp-gpu-2 and 1 more)&#xA;Pick the recipe for this cluster with &#39;aicr recipe -s SNAPSHOT&#39;, or one pool of it with --node-selector.</failure>
    </testcase>
    <testcase name="K8s.server.version" classname="readiness"></testcase>
    <testcase name="OS.release.ID" classname="readiness"></testcase>
    <testcase name="OS.release.VERSION_ID" classname="readiness"></testcase>
    <testcase name="OS.sysctl./proc/sys/kernel/osrelease" classname="readiness"></testcase>
  </testsuite>
  <testsuite name="deployment" tests="6" failures="1" errors="0" skipped="1">
    <testcase name="component-versions" classname="deployment">
      <system-out>cert-manager: Deployment cert-manager/cert-manager-webhook also runs registry.hushcorp.example/mesh/proxy:3, which the lock does not have</system-out>
    </testcase>
    <testcase name="operator-config" classname="deployment">
      <failure message="gpu-operator: dcgm.enabled is true in the ClusterPolicy, and false in the recipe; gpu-operator: driver.enabled is true in the ClusterPolicy, and false in the recipe; gpu-operator: toolkit.enabled is true in the ClusterPolicy, and false in the recipe; values not compared: cert-manager, k8s-ephemeral-storage-metrics, kai-scheduler, kube-prometheus-stack, kubeflow-trainer, nfd, nodewright-operator, nvidia-dra-driver-gpu, nvsentinel, prometheus-adapter, prometheus-operator-crds, gpu-operator&#39;s nfd.enabled">gpu-operator: dcgm.enabled is true in the ClusterPolicy, and false in the recipe&#xA;gpu-operator: driver.enabled is true in the ClusterPolicy, and false in the recipe&#xA;gpu-operator: toolkit.enabled is true in the ClusterPolicy, and false in the recipe&#xA;Upgrade the gpu-operator release with the recipe&#39;s values (&#39;aicr recipe --values-dir DIR&#39; writes them).</failure>
    </testcase>
    <testcase name="operator-health" classname="deployment"></testcase>
    <testcase name="expected-resources" classname="deployment"></testcase>
    <testcase name="gpu-operator-version" classname="deployment"></testcase>
    <testcase name="check-nvidia-smi" classname="deployment">
      <skipped message="not-run: a probe, and the run was read-only"></skipped>
    </testcase>
  </testsuite>
  <testsuite name="conformance" tests="8" failures="0" errors="0" skipped="6">
    <testcase name="platform-health" classname="conformance"></testcase>
    <testcase name="gpu-operator-health" classname="conformance"></testcase>
    <testcase name="dra-support" classname="conformance">
      <skipped message="not-run: a probe, and the run was read-only"></skipped>
    </testcase>
    <testcase name="accelerator-metrics" classname="conformance">
      <skipped message="not-run: a probe, and the run was read-only"></skipped>
    </testcase>
    <testcase name="ai-service-metrics" classname="conformance">
      <skipped message="not-run: a probe, and the run was read-only"></skipped>
    </testcase>
    <testcase name="gang-scheduling" classname="conformance">
      <skipped message="not-run: a probe, and the run was read-only"></skipped>
    </testcase>
    <testcase name="pod-autoscaling" classname="conformance">
      <skipped message="not-run: a probe, and the run was read-only"></skipped>
    </testcase>
    <testcase name="cluster-autoscaling" classname="conformance">
      <skipped message="not-run: a probe, and the run was read-only"></skipped>
    </testcase>
  </testsuite>
</testsuites>
