# The target on every node labelled nvmeof.io/target=true. docs/kubernetes.md explains it; ../example builds on it.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: nvmeof-target
resources:
  - namespace.yaml
  - service-account.yaml
  - network-attachment.yaml
  - daemonset.yaml
  - service.yaml
  - network-policy.yaml
configMapGenerator:
  - name: nvmeof-target
    files:
      - config.yaml
      - addresses
    options:
      # The target applies a changed file as it runs. A new name would restart every pod.
      disableNameSuffixHash: true
