apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: nvmeof-target
spec:
  template:
    spec:
      initContainers:
        - name: soft-roce
          image: nvmeof-target
          command: [nvmeof-add-soft-roce, $(NODE_IP)]
          env:
            - name: NODE_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.hostIP
          resources:
            limits:
              cpu: 500m
              memory: 64Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
              add: [NET_ADMIN]
          terminationMessagePolicy: FallbackToLogsOnError
      containers:
        - name: target
          resources:
            requests:
              cpu: 500m
              rdma/nvmeof_shared: null
            limits:
              rdma/nvmeof_shared: null
          securityContext:
            privileged: true
            allowPrivilegeEscalation: true
          volumeMounts:
            - name: rdma-devices
              mountPath: /dev/infiniband
      volumes:
        - name: rdma-devices
          hostPath:
            path: /dev/infiniband
            # Were it required, a node without the modules would never reach the message of the first container.
            type: DirectoryOrCreate
