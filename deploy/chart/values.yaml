# docs/kubernetes.md explains these values, and values.schema.json checks them.

image:
  # Where you pushed the image, without a tag. It is required.
  repository: ""
  # The chart's appVersion, if it is empty.
  tag: ""
  # The names of Secrets for the registry.
  pullSecrets: []

# How hosts reach the target:
#   sriov          RDMA on a virtual function in the pod's own network namespace
#   tcp            NVMe/TCP on port 4420 of the node's address, with no RDMA device and no capability
#   host-network   RDMA on the node's own addresses
#   soft-roce      a trial of RDMA with no adapter, in a privileged container
network: sriov

# What the device plugin calls the device. If it is empty, that is openshift.io/nvmeof_rdma with sriov, and
# rdma/nvmeof_shared with host-network.
rdmaResource: ""

# With sriov, each node's address on the RDMA network, as ADDRESS/PREFIX [NETWORK GATEWAY] or a list of those:
#   worker-1: 198.51.100.1/24
addresses: {}

# What every node exports: a configuration file of docs/settings.md. A list that you give replaces the one here.
config:
  listeners:
    # With network: tcp, TRANSPORT is tcp and ADVERTISED_ADDRESS is the node's.
    - name: ${TRANSPORT:-rdma}
      transport: ${TRANSPORT:-rdma}
      advertisedAddress: ${ADVERTISED_ADDRESS:-0.0.0.0}
      address: 0.0.0.0
      port: 4420
  subsystems:
    - nqn: nqn.2026-01.io.nvmeof:${NODE_NAME}
      # Only the hosts on this list may connect.
      hosts: []

# What single nodes export as well: a configuration file under each node's name.
nodeConfig: {}

# A Secret of yours whose key "token" holds the API's tokens. If it is empty, the chart makes one, and never changes or
# deletes it.
tokenSecret: ""

# Replaces a pod that has lost its RDMA device, or never got it. With network: tcp there is none to lose.
replacePod:
  enabled: true
  # How long a device may take to come back by itself, as after a reset.
  patienceSeconds: 20

# A PodMonitor and the alerts for the Prometheus operator, and the dashboard for Grafana's sidecar.
prometheus:
  enabled: false
  # The labels that your Prometheus selects by.
  labels: {}

# The CSI driver, which makes a disk of each claim. docs/claims.md explains it. A cluster can have only one.
csi:
  enabled: false
  # Where you pushed the driver's image, and its tag if that is not the chart's appVersion.
  repository: ""
  tag: ""
  # The StorageClass nvmeof and, if the cluster knows snapshots, the VolumeSnapshotClass nvmeof.
  sampleClasses: true
  # Where Kubernetes's own sidecars come from.
  sidecarRegistry: registry.k8s.io/sig-storage
  # The kubelet's --root-dir.
  kubeletDir: /var/lib/kubelet

# Lets storage use io_uring. COST: the target's container has no seccomp filter.
ioUring: false

# Exports the node's block devices, as /host/dev/disk/by-id/... COST: the target's container is privileged.
rawBlock: false

# Reactors, buffers and the heap take their size from the limits. A request that is left out equals its limit.
resources:
  limits:
    cpu: "2"
    memory: 2Gi
  requests: {}

nodeSelector:
  kubernetes.io/os: linux
  kubernetes.io/arch: amd64
  nvmeof.io/target: "true"
tolerations: []

# More variables for the target, as in a container: its settings, and host keys for ${NAME} in the configuration.
env: []
envFrom: []
