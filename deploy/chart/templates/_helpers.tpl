{{- /* These templates make the same objects as deploy/k8s, whose comments give the reasons. ChartCheck compares them. */}}

{{- define "nvmeof-target.image" -}}
{{ required "Set image.repository to where you pushed the image." .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
{{- end }}

{{- /* The device plugin's name for the RDMA device, or nothing if the network needs none. */}}
{{- define "nvmeof-target.rdmaResource" -}}
{{- with get (dict "sriov" "openshift.io/nvmeof_rdma" "host-network" "rdma/nvmeof_shared") .Values.network -}}
{{ $.Values.rdmaResource | default . }}
{{- end }}
{{- end }}

{{- define "nvmeof-target.replacesPod" -}}
{{ if and .Values.replacePod.enabled (ne .Values.network "tcp") }}true{{ end }}
{{- end }}

{{- /* The schema refuses null, which Helm cannot tell from a blank. So "null" in quotes is what clears a key. */}}
{{- define "nvmeof-target.configFile" -}}
{{ regexReplaceAll `(?m)^([ -]*dhchap(?:Controller)?Key): "null"$` (toYaml .) "${1}: null" }}
{{- end }}

{{- /* Takes a variable's name and the path of a field of the pod. */}}
{{- define "nvmeof-target.fieldVariable" -}}
- name: {{ index . 0 }}
  valueFrom:
    fieldRef:
      fieldPath: {{ index . 1 }}
{{- end }}

{{- /* The end of an init container that sets up the network. */}}
{{- define "nvmeof-target.networkSetUp" -}}
resources:
  limits:
    cpu: 500m
    memory: 64Mi
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
    add: [NET_ADMIN]
terminationMessagePolicy: FallbackToLogsOnError
{{- end }}
