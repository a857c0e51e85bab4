apiVersion: apps/v1
kind: Deployment
metadata:
  name: nvmeof-csi-controller
  labels:
    app.kubernetes.io/name: nvmeof-csi-controller
spec:
  # One at a time, so that two never pick different targets for a claim. Mounted volumes do not need it.
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: nvmeof-csi-controller
  template:
    metadata:
      labels:
        app.kubernetes.io/name: nvmeof-csi-controller
      annotations:
        kubectl.kubernetes.io/default-container: driver
    spec:
      nodeSelector:
        kubernetes.io/os: linux
        kubernetes.io/arch: amd64
      serviceAccountName: nvmeof-csi-controller
      enableServiceLinks: false
      priorityClassName: system-cluster-critical
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: driver
          image: nvmeof-csi
          resources:
            requests: {cpu: 50m, memory: 192Mi}
            limits: {memory: 512Mi}
          securityContext: &confined
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - &socket
              name: socket
              mountPath: /csi
            - name: token
              mountPath: /etc/nvmeof-target-token
              readOnly: true
            - name: tmp
              mountPath: /tmp
        - name: provisioner
          image: registry.k8s.io/sig-storage/csi-provisioner:v6.0.0
          args:
            - --csi-address=/csi/csi.sock
            - --timeout=2m
            - --extra-create-metadata
            - --retry-interval-max=30s
            - --feature-gates=VolumeAttributesClass=false
          resources: &sidecar
            requests: {cpu: 10m, memory: 32Mi}
            limits: {memory: 512Mi}
          securityContext: *confined
          volumeMounts: [*socket]
        - name: attacher
          image: registry.k8s.io/sig-storage/csi-attacher:v4.10.0
          args:
            - --csi-address=/csi/csi.sock
            - --timeout=2m
            - --retry-interval-max=30s
          resources: *sidecar
          securityContext: *confined
          volumeMounts: [*socket]
        - name: resizer
          image: registry.k8s.io/sig-storage/csi-resizer:v2.0.0
          args:
            - --csi-address=/csi/csi.sock
            - --timeout=2m
            # A volume grows while it is in use, so the sidecar need not watch pods.
            - --handle-volume-inuse-error=false
            - --feature-gates=VolumeAttributesClass=false
          resources: *sidecar
          securityContext: *confined
          volumeMounts: [*socket]
        - name: snapshotter
          image: registry.k8s.io/sig-storage/csi-snapshotter:v8.4.0
          args:
            - --csi-address=/csi/csi.sock
            - --timeout=2m
            - --retry-interval-max=30s
          resources: *sidecar
          securityContext: *confined
          volumeMounts: [*socket]
      volumes:
        - name: socket
          emptyDir: {}
        - name: token
          secret:
            secretName: nvmeof-target-token
            defaultMode: 288 # 0440
        - name: tmp
          emptyDir:
            sizeLimit: 64Mi
