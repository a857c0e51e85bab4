# For the SR-IOV network operator. Set the namespace, the interface and the MTU to yours.
apiVersion: sriovnetwork.openshift.io/v1
kind: SriovNetworkPoolConfig
metadata:
  name: nvmeof-target
  namespace: sriov-network-operator
spec:
  # rdma-cni needs this mode. Changing it reboots the node.
  rdmaMode: exclusive
  nodeSelector:
    matchLabels:
      nvmeof.io/target: "true"
---
apiVersion: sriovnetwork.openshift.io/v1
kind: SriovNetworkNodePolicy
metadata:
  name: nvmeof-rdma
  namespace: sriov-network-operator
spec:
  resourceName: nvmeof_rdma
  nodeSelector:
    nvmeof.io/target: "true"
  nicSelector:
    # One virtual function, so that each pod has the MAC address of the last, which hosts have cached.
    pfNames: ["ens1f0#0-0"]
  numVfs: 4
  mtu: 9000
  deviceType: netdevice
  isRdma: true
