# A site: set the image, fill in the files beside this one, and make the token with
#   openssl rand -hex 32 >token
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: nvmeof-target
resources:
  - ../k8s
components:
  - ../k8s/components/replace-pod
images:
  - name: nvmeof-target
    newName: registry.example.com/nvmeof-target
    newTag: 0.1.0
configMapGenerator:
  - name: nvmeof-target
    behavior: merge
    files:
      - addresses
      - config.yaml
      - node-worker-1.yaml
secretGenerator:
  - name: nvmeof-target-token
    files:
      - token
generatorOptions:
  # The target reads changed files as it runs. A new name would restart every pod.
  disableNameSuffixHash: true
