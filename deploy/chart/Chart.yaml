apiVersion: v2
name: nvmeof-target
description: An NVMe over Fabrics target on each labelled node
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
