# For the SR-IOV network operator. Set the namespace, the interface and the MTU to yours.
# Label the nodes first: the operator's webhook refuses a policy that selects none.
apiVersion: sriovnetwork.openshift.io/v1
kind: SriovNetworkPoolConfig
metadata:
  name: nvmeof-target
  namespace: sriov-network-operator
spec:
  # rdma-cni needs this mode. Changing it reboots the node.
  rdmaMode: exclusive
  # Without this, the operator drains and reboots all nodes of the pool at once.
  maxUnavailable: 1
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
    # The target needs one virtual function. The others stay free for other policies.
    pfNames: ["ens1f0#0-0"]
  numVfs: 4
  mtu: 9000
  deviceType: netdevice
  isRdma: true
