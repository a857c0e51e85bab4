apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: nvmeof-target
  namespace: {{ .Release.Namespace | quote }}
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: nvmeof-target
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels:
              nvmeof.io/api-access: "true"
      ports:
        - port: api
        - port: management
    - from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: monitoring
        - namespaceSelector:
            matchLabels:
              nvmeof.io/metrics-access: "true"
      ports:
        - port: management
{{- if eq .Values.network "tcp" }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: nvmeof-target-tcp
  namespace: {{ .Release.Namespace | quote }}
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: nvmeof-target
  policyTypes: [Ingress]
  ingress:
    - ports:
        - port: nvme-tcp
{{- end }}
