# The CSI driver, beside the targets in their namespace. docs/claims.md explains it. The chart reads these files too.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: nvmeof-target
resources:
  - driver.yaml
  - controller.yaml
  - controller-access.yaml
  - node.yaml
  - storage-class.yaml
  # Where the cluster has the snapshot controller, apply snapshot-class.yaml as well.
