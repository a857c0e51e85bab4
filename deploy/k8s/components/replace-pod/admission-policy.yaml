# A Role cannot say "its own pod", because the names are generated. This does, in whichever namespace the target runs.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: nvmeof-target-own-pod
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [pods]
        operations: [DELETE]
  matchConditions:
    - name: asked-by-the-target
      expression: request.userInfo.username == 'system:serviceaccount:' + request.namespace + ':nvmeof-target'
  validations:
    - expression: oldObject.metadata.uid in request.userInfo.extra['authentication.kubernetes.io/pod-uid']
      message: nvmeof-target may delete only its own pod
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: nvmeof-target-own-pod
spec:
  policyName: nvmeof-target-own-pod
  validationActions: [Deny]
