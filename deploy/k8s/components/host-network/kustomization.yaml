# Serves on the node's own RDMA addresses, with no Multus and no virtual function. The RDMA shared device plugin must
# offer the adapter as rdma/nvmeof_shared.
# COST: ports 8080 and 9000 are open on the node's address, where the NetworkPolicy does not apply.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: daemonset.yaml
  - patch: |
      $patch: delete
      apiVersion: k8s.cni.cncf.io/v1
      kind: NetworkAttachmentDefinition
      metadata:
        name: nvmeof-rdma
