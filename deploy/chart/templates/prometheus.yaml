{{- if .Values.prometheus.enabled -}}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: nvmeof-target
  namespace: {{ .Release.Namespace | quote }}
  {{- with .Values.prometheus.labels }}
  labels: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: nvmeof-target
  podMetricsEndpoints:
    - port: management
      path: /q/metrics
      interval: 15s
      relabelings:
        - action: replace
          targetLabel: job
          replacement: nvmeof-target
        - action: replace
          targetLabel: instance
          sourceLabels: [__meta_kubernetes_pod_node_name]
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: nvmeof-target
  namespace: {{ .Release.Namespace | quote }}
  {{- with .Values.prometheus.labels }}
  labels: {{- toYaml . | nindent 4 }}
  {{- end }}
spec: {{- (.Files.Get "monitoring/alerts.yaml" | fromYaml).spec | toYaml | nindent 2 }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: nvmeof-target-dashboard
  namespace: {{ .Release.Namespace | quote }}
  labels:
    grafana_dashboard: "1"
data:
  nvmeof-target.json: {{ .Files.Get "monitoring/dashboard.json" | toJson }}
{{- end }}
