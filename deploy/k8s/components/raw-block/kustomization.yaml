# Exports the node's block devices, as /host/dev/disk/by-id/...
# COST: the target's container is privileged, which is root on the node. Nothing less gets a hostPath device past the
# device cgroup, and a DaemonSet cannot name a block-mode claim for each node.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: daemonset.yaml
