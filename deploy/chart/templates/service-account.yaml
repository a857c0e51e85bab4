apiVersion: v1
kind: ServiceAccount
metadata:
  name: nvmeof-target
  namespace: {{ .Release.Namespace | quote }}
automountServiceAccountToken: false
