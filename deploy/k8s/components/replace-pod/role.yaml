apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: nvmeof-target-replace-pod
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: nvmeof-target-replace-pod
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: nvmeof-target-replace-pod
subjects:
  - kind: ServiceAccount
    name: nvmeof-target
