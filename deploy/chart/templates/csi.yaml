{{- /* The objects of deploy/k8s/csi, with this release's namespace, images, token and kubelet folder. */}}
{{- if .Values.csi.enabled }}
{{- $csi := .Values.csi }}
{{- $image := printf "%s:%s" (required "Set csi.repository to where you pushed the driver's image." $csi.repository) ($csi.tag | default .Chart.AppVersion) }}
{{- $files := list "driver" "controller" "controller-access" "node" }}
{{- if $csi.sampleClasses }}
  {{- $files = append $files "storage-class" }}
  {{- if .Capabilities.APIVersions.Has "snapshot.storage.k8s.io/v1" }}{{ $files = append $files "snapshot-class" }}{{ end }}
{{- end }}
{{- range $file := $files }}
{{- $text := $.Files.Get (printf "csi/%s.yaml" $file) | replace "\r" "" | replace "/var/lib/kubelet" $csi.kubeletDir }}
{{- range $text | replace "registry.k8s.io/sig-storage" $csi.sidecarRegistry | splitList "\n---\n" }}
  {{- $object := fromYaml . }}
  {{- if not (regexMatch "^(CSIDriver|Cluster.*|.*Class)$" $object.kind) }}
    {{- $_ := set $object.metadata "namespace" $.Release.Namespace }}
  {{- end }}
  {{- range $object.subjects }}{{ $_ := set . "namespace" $.Release.Namespace }}{{ end }}
  {{- if and (eq $object.kind "StorageClass") (eq $.Values.network "tcp") }}{{ $_ := set $object.parameters "transports" "tcp" }}{{ end }}
  {{- with $pod := dig "spec" "template" "spec" dict $object }}
    {{- $_ := set (first $pod.containers) "image" $image }}
    {{- range $.Values.image.pullSecrets }}{{ $_ := set $pod "imagePullSecrets" (append ($pod.imagePullSecrets | default list) (dict "name" .)) }}{{ end }}
    {{- range $pod.volumes }}{{ if and .secret $.Values.tokenSecret }}{{ $_ := set .secret "secretName" $.Values.tokenSecret }}{{ end }}{{ end }}
  {{- end }}
---
{{ toYaml $object }}
{{- end }}
{{- end }}
{{- end }}
