apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
cgroupDriver: cgroupfs
authentication:
  x509:
    clientCAFile: /run/node/lab.crt
  webhook:
    enabled: false
authorization:
  mode: AlwaysAllow
# The guest has no name server.
resolvConf: ""
clusterDNS: [127.0.0.1]
# A changed ConfigMap reaches its pod in this time, and not in a minute.
syncFrequency: 10s
# Each of these would run programs or walk folders all the time, which an emulated processor feels.
makeIPTablesUtilChains: false
localStorageCapacityIsolation: false
evictionHard: {}
cgroupsPerQOS: false
enforceNodeAllocatable: []
# A tenth of an emulated processor would not let a sidecar finish within its grace period.
cpuCFSQuota: false
