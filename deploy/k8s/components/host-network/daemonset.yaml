apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: nvmeof-target
spec:
  template:
    metadata:
      annotations:
        k8s.v1.cni.cncf.io/networks: null
    spec:
      hostNetwork: true
      initContainers:
        - name: address
          $patch: delete
      containers:
        - name: target
          resources:
            requests:
              openshift.io/nvmeof_rdma: null
              rdma/nvmeof_shared: "1"
            limits:
              openshift.io/nvmeof_rdma: null
              rdma/nvmeof_shared: "1"
