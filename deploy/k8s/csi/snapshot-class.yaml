apiVersion: snapshot.storage.k8s.io/v1
kind: VolumeSnapshotClass
metadata:
  name: nvmeof
driver: csi.nvmeof.io
deletionPolicy: Delete
