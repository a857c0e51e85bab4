apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: nvmeof-target
spec:
  template:
    spec:
      containers:
        - name: target
          env:
            - name: NVMEOF_STORAGE_ROOTS
              value: /var/lib/nvmeof-target/volumes,/host/dev
          securityContext:
            privileged: true
            allowPrivilegeEscalation: true
          volumeMounts:
            - name: devices
              mountPath: /host/dev
      volumes:
        - name: devices
          hostPath:
            path: /dev
            type: Directory
