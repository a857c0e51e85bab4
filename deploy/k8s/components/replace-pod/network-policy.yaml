# The API server's address differs from cluster to cluster, so only its usual ports can be named here.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: nvmeof-target-replace-pod
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: nvmeof-target
  policyTypes: [Egress]
  egress:
    - ports:
        - port: 443
        - port: 6443
