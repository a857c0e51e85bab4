apiVersion: v1
kind: ServiceAccount
metadata:
  name: nvmeof-csi-controller
---
# What the four sidecars need. None of them may read a Secret or a pod.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: nvmeof-csi-controller
rules:
  - apiGroups: [""]
    resources: [persistentvolumes]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [get, list, watch, update]
  - apiGroups: [""]
    resources: [persistentvolumeclaims/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses, csinodes]
    verbs: [get, list, watch]
  - apiGroups: [storage.k8s.io]
    resources: [volumeattachments]
    verbs: [get, list, watch, patch]
  - apiGroups: [storage.k8s.io]
    resources: [volumeattachments/status]
    verbs: [patch]
  - apiGroups: [snapshot.storage.k8s.io]
    resources: [volumesnapshots]
    verbs: [get]
  - apiGroups: [snapshot.storage.k8s.io]
    resources: [volumesnapshotclasses]
    verbs: [get, list, watch]
  - apiGroups: [snapshot.storage.k8s.io]
    resources: [volumesnapshotcontents]
    verbs: [get, list, watch, update, patch]
  - apiGroups: [snapshot.storage.k8s.io]
    resources: [volumesnapshotcontents/status]
    verbs: [update, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: nvmeof-csi-controller
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: nvmeof-csi-controller}
subjects:
  - {kind: ServiceAccount, name: nvmeof-csi-controller, namespace: nvmeof-target}
---
# The driver finds the targets behind their Service.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: nvmeof-csi-controller
rules:
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: nvmeof-csi-controller
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: nvmeof-csi-controller}
subjects:
  - {kind: ServiceAccount, name: nvmeof-csi-controller, namespace: nvmeof-target}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: nvmeof-csi-controller
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: nvmeof-target
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: nvmeof-csi-controller
      ports:
        - port: api
