# Replaces a pod that has lost its virtual function, or never got it. It needs Kubernetes 1.30 or later.
# COST: a second container holds a token that can delete its own pod, and do nothing else.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
namespace: nvmeof-target
resources:
  - role.yaml
  - admission-policy.yaml
  - network-policy.yaml
patches:
  - path: daemonset.yaml
