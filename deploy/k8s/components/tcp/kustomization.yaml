# Serves NVMe/TCP on port 4420 of the node's address, with no RDMA device, no Multus and no capability.
# COST: whoever reaches the node reaches that port, and only each subsystem's list of hosts and their keys guard it.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
namespace: nvmeof-target
resources:
  - network-policy.yaml
patches:
  - path: daemonset.yaml
  - patch: |
      $patch: delete
      apiVersion: k8s.cni.cncf.io/v1
      kind: NetworkAttachmentDefinition
      metadata:
        name: nvmeof-rdma
