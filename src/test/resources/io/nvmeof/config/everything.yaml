# Every field, with nothing left to be generated. config-v1.json holds the same, as it is stored.
listeners:
  - name: main
    address: fe80::1%eth0
    port: 4421
    probePort: 7174
    portId: 1
    anaStates: {1: non-optimized, 2: inaccessible, 10: optimized}
referrals:
  - name: rack-2
    address: 192.0.2.20
    port: 8009
    portId: 2
subsystems:
  - nqn: nqn.2026-01.com.example:disks
    listeners: [main]
    serial: "0012"
    model: Rack 1
    controllerIdMin: 100
    controllerIdMax: 199
    hosts:
      - hostNqn: keyed
        dhchapKey: "DHHC-1:00:AQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQHMnzFi:"
        dhchapControllerKey: "DHHC-1:02:AgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICIdmsFQ==:"
        keyOverlapSeconds: 600
        dhchapHash: sha512
        dhchapGroup: ffdhe3072
      - hostNqn: attendu-é
        authRequired: true
    namespaces:
      - nsid: 1
        backend: {type: file, path: /srv/disk 1, size: 1GiB, preallocate: true}
        blockSize: 4096
        uuid: 7c1e5a90-2b3d-4f68-9e07-a41d6c83b2f5
        eui64: 0011223344556677
        anaGroup: 2
        hosts: [keyed]
      - nsid: 2
        backend: {type: device, path: /dev/sdb}
        uuid: 00000000-0000-0000-0000-000000000000
        nguid: 3f2a9c1077b44e0d8a615d0c2b9e4f18
        readOnly: true
        shared: true
        enabled: false
  - nqn: testnqn
    allowAnyHost: true
    serial: abc
    namespaces:
      - nsid: 4096
        backend: {type: "null", size: 1TB}
        uuid: e49b07d3-6a15-4c2e-b8f0-19c7d5a3e664
