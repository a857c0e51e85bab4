{{- if include "nvmeof-target.replacesPod" . }}
{{- /* The policy belongs to the whole cluster, so a release in another namespace needs another name. */}}
{{- $policy := printf "%s-own-pod" (list "nvmeof-target" .Release.Namespace | uniq | join "-") -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: nvmeof-target-replace-pod
  namespace: {{ .Release.Namespace | quote }}
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: nvmeof-target-replace-pod
  namespace: {{ .Release.Namespace | quote }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: nvmeof-target-replace-pod
subjects:
  - kind: ServiceAccount
    name: nvmeof-target
    namespace: {{ .Release.Namespace | quote }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $policy }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [pods]
        operations: [DELETE]
  matchConditions:
    - name: asked-by-the-target
      expression: request.userInfo.username == 'system:serviceaccount:' + request.namespace + ':nvmeof-target'
  validations:
    - expression: oldObject.metadata.uid in request.userInfo.extra['authentication.kubernetes.io/pod-uid']
      message: nvmeof-target may delete only its own pod
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $policy }}
spec:
  policyName: {{ $policy }}
  validationActions: [Deny]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: nvmeof-target-replace-pod
  namespace: {{ .Release.Namespace | quote }}
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: nvmeof-target
  policyTypes: [Egress]
  egress:
    - ports:
        - port: 443
        - port: 6443
{{- end }}
