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
      initContainers:
        - name: address
          $patch: delete
      containers:
        - name: target
          env:
            - name: TRANSPORT
              value: tcp
            - name: ADVERTISED_ADDRESS
              valueFrom:
                fieldRef:
                  fieldPath: status.hostIP
          ports:
            # Hosts reconnect to the address that they had, and the next pod has another.
            - name: nvme-tcp
              containerPort: 4420
              hostPort: 4420
          resources:
            requests:
              openshift.io/nvmeof_rdma: null
            limits:
              openshift.io/nvmeof_rdma: null
          securityContext:
            capabilities:
              add: null
