{{- $network := .Values.network }}
{{- $image := include "nvmeof-target.image" . | quote }}
{{- $replacesPod := include "nvmeof-target.replacesPod" . }}
{{- $privileged := or .Values.rawBlock (eq $network "soft-roce") }}
{{- $ownVariables := list }}
{{- range .Values.env }}{{ $ownVariables = append $ownVariables .name }}{{ end }}

{{- $limits := deepCopy (.Values.resources.limits | default dict) }}
{{- with include "nvmeof-target.rdmaResource" . }}{{ $_ := set $limits . "1" }}{{ end }}
{{- $trial := ternary (dict "cpu" "500m") dict (eq $network "soft-roce") }}
{{- $requests := mergeOverwrite (deepCopy $limits) $trial (.Values.resources.requests | default dict) -}}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: nvmeof-target
  namespace: {{ .Release.Namespace | quote }}
  labels:
    app.kubernetes.io/name: nvmeof-target
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: nvmeof-target
  minReadySeconds: 30
  updateStrategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 1
      maxSurge: 0
  template:
    metadata:
      labels:
        app.kubernetes.io/name: nvmeof-target
      annotations:
        {{- if eq $network "sriov" }}
        k8s.v1.cni.cncf.io/networks: nvmeof-rdma@net1
        {{- end }}
        kubectl.kubernetes.io/default-container: target
    spec:
      {{- if has $network (list "host-network" "soft-roce") }}
      hostNetwork: true
      {{- end }}
      nodeSelector: {{- toYaml .Values.nodeSelector | nindent 8 }}
      {{- with .Values.tolerations }}
      tolerations: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      serviceAccountName: nvmeof-target
      automountServiceAccountToken: false
      enableServiceLinks: false
      priorityClassName: system-node-critical
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsUser: 0
        runAsGroup: 0
        seccompProfile:
          type: RuntimeDefault
      {{- if or $replacesPod (has $network (list "sriov" "soft-roce")) }}
      initContainers:
      {{- end }}
        {{- if $replacesPod }}
        - name: replace-pod
          image: {{ $image }}
          restartPolicy: Always
          command: [nvmeof-replace-pod]
          env:
            {{- include "nvmeof-target.fieldVariable" (list "POD_NAME" "metadata.name") | nindent 12 }}
            {{- include "nvmeof-target.fieldVariable" (list "POD_NAMESPACE" "metadata.namespace") | nindent 12 }}
            {{- include "nvmeof-target.fieldVariable" (list "POD_IP" "status.podIP") | nindent 12 }}
            {{- include "nvmeof-target.fieldVariable" (list "NETWORKS" "metadata.annotations['k8s.v1.cni.cncf.io/networks']") | nindent 12 }}
            - name: PATIENCE_SECONDS
              value: {{ int .Values.replacePod.patienceSeconds | quote }}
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
            - name: service-account
              mountPath: /var/run/secrets/kubernetes.io/serviceaccount
              readOnly: true
        {{- end }}
        {{- if eq $network "sriov" }}
        - name: address
          image: {{ $image }}
          command: [nvmeof-set-address, net1, /etc/nvmeof-target/addresses]
          env:
            {{- include "nvmeof-target.fieldVariable" (list "NODE_NAME" "spec.nodeName") | nindent 12 }}
          volumeMounts:
            - name: config
              mountPath: /etc/nvmeof-target
              readOnly: true
          {{- include "nvmeof-target.networkSetUp" . | nindent 10 }}
        {{- else if eq $network "soft-roce" }}
        - name: soft-roce
          image: {{ $image }}
          command: [nvmeof-add-soft-roce, $(NODE_IP)]
          env:
            {{- include "nvmeof-target.fieldVariable" (list "NODE_IP" "status.hostIP") | nindent 12 }}
          {{- include "nvmeof-target.networkSetUp" . | nindent 10 }}
        {{- end }}
      containers:
        - name: target
          image: {{ $image }}
          env:
            {{- include "nvmeof-target.fieldVariable" (list "NODE_NAME" "spec.nodeName") | nindent 12 }}
            - name: NVMEOF_CONFIG_FILE
              value: /etc/nvmeof-target/config.yaml,optional:/etc/nvmeof-target/node-$(NODE_NAME).yaml
            - name: NVMEOF_API_TOKEN_FILE
              value: /etc/nvmeof-target-token/token
            {{- include "nvmeof-target.fieldVariable" (list "QUARKUS_HTTP_HOST" "status.podIP") | nindent 12 }}
            {{- include "nvmeof-target.fieldVariable" (list "QUARKUS_MANAGEMENT_HOST" "status.podIP") | nindent 12 }}
            {{- if eq $network "tcp" }}
            - name: TRANSPORT
              value: tcp
            {{- include "nvmeof-target.fieldVariable" (list "ADVERTISED_ADDRESS" "status.hostIP") | nindent 12 }}
            {{- end }}
            {{- if and .Values.rawBlock (not (has "NVMEOF_STORAGE_ROOTS" $ownVariables)) }}
            - name: NVMEOF_STORAGE_ROOTS
              value: /var/lib/nvmeof-target/volumes,/host/dev
            {{- end }}
            {{- with .Values.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- with .Values.envFrom }}
          envFrom: {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            - name: api
              containerPort: 8080
            - name: management
              containerPort: 9000
            {{- if eq $network "tcp" }}
            - name: nvme-tcp
              containerPort: 4420
              hostPort: 4420
            {{- end }}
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
          resources:
            requests: {{- toYaml $requests | nindent 14 }}
            limits: {{- toYaml $limits | nindent 14 }}
          securityContext:
            privileged: {{ $privileged }}
            allowPrivilegeEscalation: {{ $privileged }}
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
              {{- if ne $network "tcp" }}
              add: [IPC_LOCK]
              {{- end }}
            {{- if .Values.ioUring }}
            seccompProfile:
              type: Unconfined
            {{- end }}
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
            {{- if .Values.rawBlock }}
            - name: devices
              mountPath: /host/dev
            {{- end }}
            {{- if eq $network "soft-roce" }}
            - name: rdma-devices
              mountPath: /dev/infiniband
            {{- end }}
      volumes:
        - name: state
          hostPath:
            path: /var/lib/nvmeof-target
            type: DirectoryOrCreate
        - name: config
          configMap:
            name: nvmeof-target
        - name: token
          secret:
            secretName: {{ .Values.tokenSecret | default "nvmeof-target-token" | quote }}
            defaultMode: 256 # 0400
        - name: tmp
          emptyDir:
            sizeLimit: 64Mi
        {{- if .Values.rawBlock }}
        - name: devices
          hostPath:
            path: /dev
            type: Directory
        {{- end }}
        {{- if eq $network "soft-roce" }}
        - name: rdma-devices
          hostPath:
            path: /dev/infiniband
            type: DirectoryOrCreate
        {{- end }}
        {{- if $replacesPod }}
        - name: service-account
          projected:
            sources:
              - serviceAccountToken:
                  path: token
              - configMap:
                  name: kube-root-ca.crt
        {{- end }}
