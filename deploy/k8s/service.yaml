# Each node has its own configuration, so a client picks a pod, and no address balances over them.
apiVersion: v1
kind: Service
metadata:
  name: nvmeof-target
  labels:
    app.kubernetes.io/name: nvmeof-target
spec:
  clusterIP: None
  # A pod that is not ready is the one that needs looking at.
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: nvmeof-target
  ports:
    - name: api
      port: 8080
      targetPort: api
    - name: management
      port: 9000
      targetPort: management
