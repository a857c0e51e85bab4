apiVersion: v1
kind: ServiceAccount
metadata:
  name: nvmeof-csi-node
---
# A node's driver reads the label with its zone. It has no token for the targets.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: nvmeof-csi-node
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: nvmeof-csi-node
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: nvmeof-csi-node}
subjects:
  - {kind: ServiceAccount, name: nvmeof-csi-node, namespace: nvmeof-target}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: nvmeof-csi-node
  labels:
    app.kubernetes.io/name: nvmeof-csi-node
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: nvmeof-csi-node
  template:
    metadata:
      labels:
        app.kubernetes.io/name: nvmeof-csi-node
      annotations:
        kubectl.kubernetes.io/default-container: driver
    spec:
      nodeSelector:
        kubernetes.io/os: linux
        kubernetes.io/arch: amd64
      # A pod on a tainted node has claims too.
      tolerations:
        - operator: Exists
      # The kernel's connections must outlive this pod, so they cannot lie in a network namespace of its own.
      hostNetwork: true
      serviceAccountName: nvmeof-csi-node
      enableServiceLinks: false
      priorityClassName: system-node-critical
      securityContext:
        runAsUser: 0
        runAsGroup: 0
      containers:
        - name: driver
          image: nvmeof-csi
          env:
            - name: NVMEOF_CSI_NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
          # No limit on memory, since checking a large file system needs much, and must not be killed half way.
          resources:
            requests: {cpu: 50m, memory: 192Mi}
          securityContext:
            # It mounts file systems for other pods.
            privileged: true
            readOnlyRootFilesystem: true
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - name: socket
              mountPath: /csi
            - name: state
              mountPath: /var/lib/nvmeof-csi
            - name: kubelet
              mountPath: /var/lib/kubelet
              mountPropagation: Bidirectional
            - name: devices
              mountPath: /dev
            - name: modules
              mountPath: /lib/modules
              readOnly: true
            - name: tmp
              mountPath: /tmp
        - name: registrar
          image: registry.k8s.io/sig-storage/csi-node-driver-registrar:v2.15.0
          args:
            - --csi-address=/csi/csi.sock
            - --timeout=1m
            - --kubelet-registration-path=/var/lib/kubelet/plugins/csi.nvmeof.io/csi.sock
          resources:
            requests: {cpu: 10m, memory: 16Mi}
            limits: {memory: 128Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
            seccompProfile:
              type: RuntimeDefault
          volumeMounts:
            - name: socket
              mountPath: /csi
            - name: registry
              mountPath: /registration
      volumes:
        - name: socket
          hostPath:
            path: /var/lib/kubelet/plugins/csi.nvmeof.io
            type: DirectoryOrCreate
        # It holds the secret that the node's keys come from, so it must outlive the pod.
        - name: state
          hostPath:
            path: /var/lib/nvmeof-csi
            type: DirectoryOrCreate
        - name: registry
          hostPath:
            path: /var/lib/kubelet/plugins_registry
            type: Directory
        - name: kubelet
          hostPath:
            path: /var/lib/kubelet
            type: Directory
        - name: devices
          hostPath:
            path: /dev
            type: Directory
        - name: modules
          hostPath:
            path: /lib/modules
        - name: tmp
          emptyDir:
            sizeLimit: 64Mi
