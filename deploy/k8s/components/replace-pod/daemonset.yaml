apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: nvmeof-target
spec:
  template:
    spec:
      initContainers:
        # A sidecar: it starts even if the next init container fails for ever, and is stopped after the target.
        - name: replace-pod
          image: nvmeof-target
          restartPolicy: Always
          command: [nvmeof-replace-pod]
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            - name: POD_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
            - name: NETWORKS
              valueFrom:
                fieldRef:
                  fieldPath: metadata.annotations['k8s.v1.cni.cncf.io/networks']
            - name: PATIENCE_SECONDS
              value: "20"
          resources:
            limits:
              cpu: 100m
              memory: 32Mi
          securityContext:
            runAsUser: 10001
            runAsGroup: 10001
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            # The target's container, which faces the hosts, does not get the token.
            - name: service-account
              mountPath: /var/run/secrets/kubernetes.io/serviceaccount
              readOnly: true
      volumes:
        - name: service-account
          projected:
            sources:
              - serviceAccountToken:
                  path: token
              - configMap:
                  name: kube-root-ca.crt
