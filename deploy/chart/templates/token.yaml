{{- if not .Values.tokenSecret }}
{{- $existing := lookup "v1" "Secret" .Release.Namespace "nvmeof-target-token" -}}
apiVersion: v1
kind: Secret
metadata:
  name: nvmeof-target-token
  namespace: {{ .Release.Namespace | quote }}
type: Opaque
data:
  token: {{ dig "data" "token" "" $existing | default (randAlphaNum 64 | b64enc) | quote }}
{{- end }}
