{{- if and (eq .Values.network "sriov") (not .Values.addresses) }}
{{- fail "With network: sriov, give each node its address under addresses. With no RDMA adapter, set network: tcp." }}
{{- end }}
{{- $owners := dict -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: nvmeof-target
  namespace: {{ .Release.Namespace | quote }}
data:
  addresses: |
    # NODE ADDRESS/PREFIX [NETWORK GATEWAY]
    {{- range $node, $lines := .Values.addresses }}
    {{- range ternary (list $lines) $lines (kindIs "string" $lines) }}
    {{- $address := splitList "/" . | first | trim | lower }}
    {{- if ne (get $owners $address | default $node) $node }}
    {{- fail (printf "addresses gives %s to both %s and %s." $address (get $owners $address) $node) }}
    {{- end }}
    {{- $_ := set $owners $address $node }}
    {{ $node }} {{ trim . }}
    {{- end }}
    {{- end }}
  config.yaml: |
    {{- include "nvmeof-target.configFile" .Values.config | nindent 4 }}
  {{- range $node, $config := .Values.nodeConfig }}
  node-{{ $node }}.yaml: |
    {{- include "nvmeof-target.configFile" $config | nindent 4 }}
  {{- end }}
