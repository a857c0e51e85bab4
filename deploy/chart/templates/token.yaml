{{- /* A hook is no part of the release, so no upgrade, rollback or uninstall deletes a token or brings an old one back. */}}
{{- if not (or .Values.tokenSecret (lookup "v1" "Secret" .Release.Namespace "nvmeof-target-token")) -}}
apiVersion: v1
kind: Secret
metadata:
  name: nvmeof-target-token
  namespace: {{ .Release.Namespace | quote }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
type: Opaque
data:
  token: {{ randAlphaNum 64 | b64enc | quote }}
{{- end }}
