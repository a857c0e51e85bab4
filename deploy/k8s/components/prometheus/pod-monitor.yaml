apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: nvmeof-target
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
        # A node's name outlives its pods, and their addresses.
        - action: replace
          targetLabel: instance
          sourceLabels: [__meta_kubernetes_pod_node_name]
