# For the Prometheus operator: the scrape, the alerts, and the dashboard for Grafana's sidecar.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
namespace: nvmeof-target
resources:
  - pod-monitor.yaml
  - ../../../monitoring
