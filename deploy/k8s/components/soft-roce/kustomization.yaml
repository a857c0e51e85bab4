# For a trial with no RDMA adapter: adds Soft-RoCE to each node's main interface, and serves on the node's address.
# It includes host-network, since Soft-RoCE carries no traffic in a pod's network namespace.
# COST: the target's container is privileged, as no device plugin hands out a soft device.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
components:
  - ../host-network
patches:
  - path: daemonset.yaml
