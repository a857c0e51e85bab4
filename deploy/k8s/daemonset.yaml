apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: nvmeof-target
  labels:
    app.kubernetes.io/name: nvmeof-target
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: nvmeof-target
  # Time for hosts to reconnect to one node before the next goes down.
  minReadySeconds: 30
  updateStrategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 1
      # The old pod must first give up the virtual function, its address and the state folder.
      maxSurge: 0
  template:
    metadata:
      labels:
        app.kubernetes.io/name: nvmeof-target
      annotations:
        k8s.v1.cni.cncf.io/networks: nvmeof-rdma@net1
        kubectl.kubernetes.io/default-container: target
    spec:
      nodeSelector:
        kubernetes.io/os: linux
        kubernetes.io/arch: amd64
        nvmeof.io/target: "true"
      serviceAccountName: nvmeof-target
      automountServiceAccountToken: false
      # A Service named nvmeof-... would otherwise add variables that look like settings.
      enableServiceLinks: false
      # Evicting this pod takes disks away from other machines.
      priorityClassName: system-node-critical
      # A stop flushes every namespace and then disconnects the hosts, and waits up to 10 s for each step.
      terminationGracePeriodSeconds: 45
      securityContext:
        # An added capability reaches only root.
        runAsUser: 0
        runAsGroup: 0
        seccompProfile:
          type: RuntimeDefault
      initContainers:
        - name: address
          image: nvmeof-target
          command: [nvmeof-set-address, net1, /etc/nvmeof-target/addresses]
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
          resources:
            limits:
              cpu: 500m
              memory: 64Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
              # Over the pod's own interfaces only.
              add: [NET_ADMIN]
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - name: config
              mountPath: /etc/nvmeof-target
              readOnly: true
      containers:
        - name: target
          image: nvmeof-target
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
            - name: NVMEOF_CONFIG_FILE
              value: /etc/nvmeof-target/config.yaml,optional:/etc/nvmeof-target/node-$(NODE_NAME).yaml
            - name: NVMEOF_API_TOKEN_FILE
              value: /etc/nvmeof-target-token/token
            # Not 0.0.0.0, which would open both ports on the RDMA network, where no NetworkPolicy applies.
            - name: QUARKUS_HTTP_HOST
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
            - name: QUARKUS_MANAGEMENT_HOST
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
          ports:
            - name: api
              containerPort: 8080
            - name: management
              containerPort: 9000
          startupProbe:
            httpGet:
              path: /q/health/started
              port: management
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 150
          livenessProbe:
            httpGet:
              path: /q/health/live
              port: management
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 3
          readinessProbe:
            httpGet:
              path: /q/health/ready
              port: management
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 2
          # Reactors, buffers and the heap take their size from the limits.
          resources:
            requests:
              cpu: "2"
              memory: 2Gi
              openshift.io/nvmeof_rdma: "1"
            limits:
              cpu: "2"
              memory: 2Gi
              openshift.io/nvmeof_rdma: "1"
          securityContext:
            privileged: false
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
              # RDMA locks its buffers in memory, and a pod cannot set its own memlock limit.
              add: [IPC_LOCK]
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - name: state
              mountPath: /var/lib/nvmeof-target
            - name: config
              mountPath: /etc/nvmeof-target
              readOnly: true
            - name: token
              mountPath: /etc/nvmeof-target-token
              readOnly: true
            - name: tmp
              mountPath: /tmp
      volumes:
        # It holds the identifiers that hosts know their disks by, so it must outlive the pod.
        - name: state
          hostPath:
            path: /var/lib/nvmeof-target
            type: DirectoryOrCreate
        - name: config
          configMap:
            name: nvmeof-target
        - name: token
          secret:
            secretName: nvmeof-target-token
            defaultMode: 0400
        - name: tmp
          emptyDir:
            sizeLimit: 64Mi
