apiVersion: v1
kind: Service
metadata:
  name: nvmeof-target
  namespace: {{ .Release.Namespace | quote }}
  labels:
    app.kubernetes.io/name: nvmeof-target
spec:
  clusterIP: None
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
