apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: nvmeof-target-tcp
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: nvmeof-target
  policyTypes: [Ingress]
  ingress:
    - ports:
        - port: nvme-tcp
