apiVersion: k8s.cni.cncf.io/v1
kind: NetworkAttachmentDefinition
metadata:
  name: nvmeof-rdma
  annotations:
    k8s.v1.cni.cncf.io/resourceName: openshift.io/nvmeof_rdma
spec:
  # No IPAM: a pool may give the next pod another address, and hosts reconnect to the one they had.
  config: |
    {
      "cniVersion": "0.3.1",
      "name": "nvmeof-rdma",
      "plugins": [
        {"type": "sriov"},
        {"type": "rdma"}
      ]
    }
