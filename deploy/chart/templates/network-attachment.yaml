{{- if eq .Values.network "sriov" -}}
apiVersion: k8s.cni.cncf.io/v1
kind: NetworkAttachmentDefinition
metadata:
  name: nvmeof-rdma
  namespace: {{ .Release.Namespace | quote }}
  annotations:
    k8s.v1.cni.cncf.io/resourceName: {{ include "nvmeof-target.rdmaResource" . }}
spec:
  config: |
    {
      "cniVersion": "0.3.1",
      "name": "nvmeof-rdma",
      "plugins": [
        {"type": "sriov"},
        {"type": "rdma"}
      ]
    }
{{- end }}
