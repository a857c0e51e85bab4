openapi: 3.1.0
info: {title: nvmeof-target, version: '1', description: Configures and watches an NVMe over Fabrics target. A 2xx to a change
    means that it is on disk and in force. Every request can be repeated.}
security:
  - token: []
paths:
  /api/v1/listeners:
    get:
      tags: [Listeners]
      operationId: listListeners
      summary: List the listeners
      responses:
        '200':
          description: The listeners, in order.
          content:
            application/json:
              schema:
                type: array
                items: {$ref: '#/components/schemas/Listener'}
        default: {$ref: '#/components/responses/Problem'}
  /api/v1/listeners/{name}:
    parameters:
      - {$ref: '#/components/parameters/name'}
    get:
      tags: [Listeners]
      operationId: getListener
      summary: Read a listener
      responses:
        '200':
          description: The listener.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Listener'}
        default: {$ref: '#/components/responses/Problem'}
    put:
      tags: [Listeners]
      operationId: putListener
      summary: Create or replace a listener
      description: Returns after the first attempt to bind. One that cannot bind yet is accepted, and waits.
      parameters:
        - {$ref: '#/components/parameters/If-Match'}
        - {$ref: '#/components/parameters/If-None-Match'}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/Listener'}
      responses:
        '200':
          description: It was replaced.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Listener'}
        '201':
          description: It was created.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Listener'}
        default: {$ref: '#/components/responses/Problem'}
    patch:
      tags: [Listeners]
      operationId: patchListener
      summary: Change some fields of a listener
      parameters:
        - {$ref: '#/components/parameters/If-Match'}
      requestBody:
        required: true
        content:
          application/merge-patch+json:
            schema: {$ref: '#/components/schemas/MergePatch'}
      responses:
        '200':
          description: It was changed.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Listener'}
        default: {$ref: '#/components/responses/Problem'}
    delete:
      tags: [Listeners]
      operationId: deleteListener
      summary: Delete a listener
      description: Its connections end.
      parameters:
        - {$ref: '#/components/parameters/If-Match'}
      responses:
        '204': {description: 'It is gone, or was never there.'}
        default: {$ref: '#/components/responses/Problem'}
  /api/v1/referrals:
    get:
      tags: [Referrals]
      operationId: listReferrals
      summary: List the referrals
      responses:
        '200':
          description: The referrals, in order.
          content:
            application/json:
              schema:
                type: array
                items: {$ref: '#/components/schemas/Referral'}
        default: {$ref: '#/components/responses/Problem'}
  /api/v1/referrals/{name}:
    parameters:
      - {$ref: '#/components/parameters/name'}
    get:
      tags: [Referrals]
      operationId: getReferral
      summary: Read a referral
      responses:
        '200':
          description: The referral.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Referral'}
        default: {$ref: '#/components/responses/Problem'}
    put:
      tags: [Referrals]
      operationId: putReferral
      summary: Create or replace a referral
      description: Hosts with a discovery connection are told.
      parameters:
        - {$ref: '#/components/parameters/If-Match'}
        - {$ref: '#/components/parameters/If-None-Match'}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/Referral'}
      responses:
        '200':
          description: It was replaced.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Referral'}
        '201':
          description: It was created.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Referral'}
        default: {$ref: '#/components/responses/Problem'}
    patch:
      tags: [Referrals]
      operationId: patchReferral
      summary: Change some fields of a referral
      parameters:
        - {$ref: '#/components/parameters/If-Match'}
      requestBody:
        required: true
        content:
          application/merge-patch+json:
            schema: {$ref: '#/components/schemas/MergePatch'}
      responses:
        '200':
          description: It was changed.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Referral'}
        default: {$ref: '#/components/responses/Problem'}
    delete:
      tags: [Referrals]
      operationId: deleteReferral
      summary: Delete a referral
      description: Hosts with a discovery connection are told.
      parameters:
        - {$ref: '#/components/parameters/If-Match'}
      responses:
        '204': {description: 'It is gone, or was never there.'}
        default: {$ref: '#/components/responses/Problem'}
  /api/v1/pools:
    get:
      tags: [Pools]
      operationId: listPools
      summary: List the pools
      responses:
        '200':
          description: The pools, in order.
          content:
            application/json:
              schema:
                type: array
                items: {$ref: '#/components/schemas/Pool'}
        default: {$ref: '#/components/responses/Problem'}
  /api/v1/pools/{name}:
    parameters:
      - {$ref: '#/components/parameters/name'}
    get:
      tags: [Pools]
      operationId: getPool
      summary: Read a pool
      responses:
        '200':
          description: The pool.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Pool'}
        default: {$ref: '#/components/responses/Problem'}
    put:
      tags: [Pools]
      operationId: putPool
      summary: Create or replace a pool
      description: A folder must exist, and Ceph must answer.
      parameters:
        - {$ref: '#/components/parameters/If-Match'}
        - {$ref: '#/components/parameters/If-None-Match'}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/Pool'}
      responses:
        '200':
          description: It was there already.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Pool'}
        '201':
          description: It was created.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Pool'}
        default: {$ref: '#/components/responses/Problem'}
    patch:
      tags: [Pools]
      operationId: patchPool
      summary: Change some fields of a pool
      parameters:
        - {$ref: '#/components/parameters/If-Match'}
      requestBody:
        required: true
        content:
          application/merge-patch+json:
            schema: {$ref: '#/components/schemas/MergePatch'}
      responses:
        '200':
          description: It was changed.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Pool'}
        default: {$ref: '#/components/responses/Problem'}
    delete:
      tags: [Pools]
      operationId: deletePool
      summary: Delete a pool
      description: Only an empty pool can be deleted. Its folder stays.
      parameters:
        - {$ref: '#/components/parameters/If-Match'}
      responses:
        '204': {description: 'It is gone, or was never there.'}
        default: {$ref: '#/components/responses/Problem'}
  /api/v1/volumes:
    get:
      tags: [Volumes]
      operationId: listVolumes
      summary: List the volumes
      responses:
        '200':
          description: The volumes, in order.
          content:
            application/json:
              schema:
                type: array
                items: {$ref: '#/components/schemas/Volume'}
        default: {$ref: '#/components/responses/Problem'}
  /api/v1/volumes/{name}:
    parameters:
      - {$ref: '#/components/parameters/name'}
    get:
      tags: [Volumes]
      operationId: getVolume
      summary: Read a volume
      responses:
        '200':
          description: The volume.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Volume'}
        default: {$ref: '#/components/responses/Problem'}
    put:
      tags: [Volumes]
      operationId: putVolume
      summary: Create or replace a volume
      description: It is blank, a clone of its source, or an image that exists. Its size only grows.
      parameters:
        - {$ref: '#/components/parameters/If-Match'}
        - {$ref: '#/components/parameters/If-None-Match'}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/Volume'}
      responses:
        '200':
          description: It was there already.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Volume'}
        '201':
          description: It was created.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Volume'}
        '202':
          description: Its data is settled, and is still being copied. Read it until its state is ready.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Volume'}
        default: {$ref: '#/components/responses/Problem'}
    patch:
      tags: [Volumes]
      operationId: patchVolume
      summary: Change some fields of a volume
      parameters:
        - {$ref: '#/components/parameters/If-Match'}
      requestBody:
        required: true
        content:
          application/merge-patch+json:
            schema: {$ref: '#/components/schemas/MergePatch'}
      responses:
        '200':
          description: It was changed.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Volume'}
        default: {$ref: '#/components/responses/Problem'}
    delete:
      tags: [Volumes]
      operationId: deleteVolume
      summary: Delete a volume
      description: It is refused while a namespace has the volume.
      parameters:
        - {$ref: '#/components/parameters/If-Match'}
        - {$ref: '#/components/parameters/purgeImage'}
        - {$ref: '#/components/parameters/force'}
      responses:
        '200':
          description: It is gone, but its image was adopted and is kept.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/KeptFiles'}
        '204': {description: 'It is gone, or was never there.'}
        default: {$ref: '#/components/responses/Problem'}
  /api/v1/volumes/{name}/data:
    parameters:
      - {$ref: '#/components/parameters/name'}
    get:
      tags: [Volumes]
      operationId: readVolumeData
      summary: Download a volume's data
      description: As it was at one instant, also while hosts write. HEAD gives the headers alone.
      parameters:
        - {$ref: '#/components/parameters/dataFormat'}
        - {$ref: '#/components/parameters/Range'}
        - {$ref: '#/components/parameters/If-Range'}
        - {$ref: '#/components/parameters/If-Match'}
        - {$ref: '#/components/parameters/Want-Repr-Digest'}
      responses:
        '200':
          description: All of it.
          content:
            application/octet-stream:
              schema: {type: string, format: binary}
        '206':
          description: The range.
          content:
            application/octet-stream:
              schema: {type: string, format: binary}
        default: {$ref: '#/components/responses/Problem'}
    put:
      tags: [Volumes]
      operationId: writeVolumeData
      summary: Replace a volume's data
      description: The volume is as it was until all has arrived. No enabled namespace may have it.
      parameters:
        - {$ref: '#/components/parameters/dataFormat'}
        - {$ref: '#/components/parameters/sha256'}
        - {$ref: '#/components/parameters/Content-Range'}
        - {$ref: '#/components/parameters/If-Match'}
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema: {type: string, format: binary}
      responses:
        '200':
          description: The volume has the new data.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Received'}
        '202':
          description: The part has arrived, and more is to come.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Received'}
        default: {$ref: '#/components/responses/Problem'}
    delete:
      tags: [Volumes]
      operationId: discardUpload
      summary: Discard an upload that has broken off
      responses:
        '204': {description: 'It is gone, or was never there.'}
        default: {$ref: '#/components/responses/Problem'}
  /api/v1/volumes/{name}/snapshots:
    parameters:
      - {$ref: '#/components/parameters/name'}
    get:
      tags: [Snapshots]
      operationId: listSnapshots
      summary: List the snapshots
      responses:
        '200':
          description: The snapshots, in order.
          content:
            application/json:
              schema:
                type: array
                items: {$ref: '#/components/schemas/Snapshot'}
        default: {$ref: '#/components/responses/Problem'}
  /api/v1/volumes/{name}/snapshots/{snapshot}:
    parameters:
      - {$ref: '#/components/parameters/name'}
      - {$ref: '#/components/parameters/snapshot'}
    get:
      tags: [Snapshots]
      operationId: getSnapshot
      summary: Read a snapshot
      responses:
        '200':
          description: The snapshot.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Snapshot'}
        default: {$ref: '#/components/responses/Problem'}
    put:
      tags: [Snapshots]
      operationId: putSnapshot
      summary: Create or replace a snapshot
      description: It is crash-consistent while hosts write.
      parameters:
        - {$ref: '#/components/parameters/If-Match'}
        - {$ref: '#/components/parameters/If-None-Match'}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/Snapshot'}
      responses:
        '200':
          description: It was there already.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Snapshot'}
        '201':
          description: It was created.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Snapshot'}
        '202':
          description: Its data is settled, and is still being copied. Read it until its state is ready.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Snapshot'}
        default: {$ref: '#/components/responses/Problem'}
    patch:
      tags: [Snapshots]
      operationId: patchSnapshot
      summary: Change some fields of a snapshot
      parameters:
        - {$ref: '#/components/parameters/If-Match'}
      requestBody:
        required: true
        content:
          application/merge-patch+json:
            schema: {$ref: '#/components/schemas/MergePatch'}
      responses:
        '200':
          description: It was changed.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Snapshot'}
        default: {$ref: '#/components/responses/Problem'}
    delete:
      tags: [Snapshots]
      operationId: deleteSnapshot
      summary: Delete a snapshot
      description: Its clones are not affected. One that is being copied is stopped.
      parameters:
        - {$ref: '#/components/parameters/If-Match'}
      responses:
        '204': {description: 'It is gone, or was never there.'}
        default: {$ref: '#/components/responses/Problem'}
  /api/v1/volumes/{name}/snapshots/{snapshot}/data:
    parameters:
      - {$ref: '#/components/parameters/name'}
      - {$ref: '#/components/parameters/snapshot'}
    get:
      tags: [Snapshots]
      operationId: readSnapshotData
      summary: Download a snapshot's data
      description: As it was at one instant, also while hosts write. HEAD gives the headers alone.
      parameters:
        - {$ref: '#/components/parameters/dataFormat'}
        - {$ref: '#/components/parameters/Range'}
        - {$ref: '#/components/parameters/If-Range'}
        - {$ref: '#/components/parameters/If-Match'}
        - {$ref: '#/components/parameters/Want-Repr-Digest'}
      responses:
        '200':
          description: All of it.
          content:
            application/octet-stream:
              schema: {type: string, format: binary}
        '206':
          description: The range.
          content:
            application/octet-stream:
              schema: {type: string, format: binary}
        default: {$ref: '#/components/responses/Problem'}
  /api/v1/volumes/{name}/snapshots/{snapshot}/rollback:
    parameters:
      - {$ref: '#/components/parameters/name'}
      - {$ref: '#/components/parameters/snapshot'}
    post:
      tags: [Snapshots]
      operationId: rollBack
      summary: Give a volume a snapshot's data
      description: No enabled namespace may have the volume. It keeps its size and its snapshots.
      parameters:
        - {$ref: '#/components/parameters/If-Match'}
      responses:
        '200':
          description: It was rolled back.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Volume'}
        '202':
          description: Its data is settled, and is still being copied. Read it until its state is ready.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Volume'}
        default: {$ref: '#/components/responses/Problem'}
  /api/v1/snapshots/{snapshot}:
    parameters:
      - {$ref: '#/components/parameters/snapshot'}
    put:
      tags: [Snapshots]
      operationId: putSnapshots
      summary: Take snapshots of several volumes at one instant
      description: All are taken, or none.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/SnapshotGroup'}
      responses:
        '200':
          description: They were there already. By volume.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: {$ref: '#/components/schemas/Snapshot'}
        '201':
          description: They were taken. By volume.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: {$ref: '#/components/schemas/Snapshot'}
        '202':
          description: They are still being copied. By volume.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: {$ref: '#/components/schemas/Snapshot'}
        default: {$ref: '#/components/responses/Problem'}
  /api/v1/subsystems:
    get:
      tags: [Subsystems]
      operationId: listSubsystems
      summary: List the subsystems
      responses:
        '200':
          description: The subsystems, in order.
          content:
            application/json:
              schema:
                type: array
                items: {$ref: '#/components/schemas/Subsystem'}
        default: {$ref: '#/components/responses/Problem'}
  /api/v1/subsystems/{nqn}:
    parameters:
      - {$ref: '#/components/parameters/nqn'}
    get:
      tags: [Subsystems]
      operationId: getSubsystem
      summary: Read a subsystem
      responses:
        '200':
          description: The subsystem.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Subsystem'}
        default: {$ref: '#/components/responses/Problem'}
    put:
      tags: [Subsystems]
      operationId: putSubsystem
      summary: Create or replace a subsystem
      description: Namespaces and hosts, if given, are set in the same step. If omitted, they are left alone.
      parameters:
        - {$ref: '#/components/parameters/If-Match'}
        - {$ref: '#/components/parameters/If-None-Match'}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/Subsystem'}
      responses:
        '200':
          description: It was replaced.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Subsystem'}
        '201':
          description: It was created.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Subsystem'}
        default: {$ref: '#/components/responses/Problem'}
    patch:
      tags: [Subsystems]
      operationId: patchSubsystem
      summary: Change some fields of a subsystem
      parameters:
        - {$ref: '#/components/parameters/If-Match'}
      requestBody:
        required: true
        content:
          application/merge-patch+json:
            schema: {$ref: '#/components/schemas/MergePatch'}
      responses:
        '200':
          description: It was changed.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Subsystem'}
        default: {$ref: '#/components/responses/Problem'}
    delete:
      tags: [Subsystems]
      operationId: deleteSubsystem
      summary: Delete a subsystem
      description: Its namespaces and connections go with it.
      parameters:
        - {$ref: '#/components/parameters/If-Match'}
        - {$ref: '#/components/parameters/purge'}
        - {name: force, in: query, description: Purge although a host is using it., schema: {type: boolean, default: false}}
      responses:
        '200':
          description: It is gone, but the purge has kept files.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/KeptFiles'}
        '204': {description: 'It is gone, or was never there.'}
        default: {$ref: '#/components/responses/Problem'}
  /api/v1/subsystems/{nqn}/namespaces:
    parameters:
      - {$ref: '#/components/parameters/nqn'}
    get:
      tags: [Namespaces]
      operationId: listNamespaces
      summary: List the namespaces
      responses:
        '200':
          description: The namespaces, in order.
          content:
            application/json:
              schema:
                type: array
                items: {$ref: '#/components/schemas/Namespace'}
        default: {$ref: '#/components/responses/Problem'}
    post:
      tags: [Namespaces]
      operationId: addNamespace
      summary: Create a namespace under an id that the target chooses
      description: The body has no nsid, and the reply has.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/Namespace'}
      responses:
        '200':
          description: A namespace had this backend already, and was replaced.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Namespace'}
        '201':
          description: It was created.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Namespace'}
        default: {$ref: '#/components/responses/Problem'}
  /api/v1/subsystems/{nqn}/namespaces/{nsid}:
    parameters:
      - {$ref: '#/components/parameters/nqn'}
      - {$ref: '#/components/parameters/nsid'}
    get:
      tags: [Namespaces]
      operationId: getNamespace
      summary: Read a namespace
      responses:
        '200':
          description: The namespace.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Namespace'}
        default: {$ref: '#/components/responses/Problem'}
    put:
      tags: [Namespaces]
      operationId: putNamespace
      summary: Create or replace a namespace
      description: While it is enabled, its backend, identifiers and block size cannot change, and its size only grows.
      parameters:
        - {$ref: '#/components/parameters/If-Match'}
        - {$ref: '#/components/parameters/If-None-Match'}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/Namespace'}
      responses:
        '200':
          description: It was replaced.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Namespace'}
        '201':
          description: It was created.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Namespace'}
        default: {$ref: '#/components/responses/Problem'}
    patch:
      tags: [Namespaces]
      operationId: patchNamespace
      summary: Change some fields of a namespace
      parameters:
        - {$ref: '#/components/parameters/If-Match'}
      requestBody:
        required: true
        content:
          application/merge-patch+json:
            schema: {$ref: '#/components/schemas/MergePatch'}
      responses:
        '200':
          description: It was changed.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Namespace'}
        default: {$ref: '#/components/responses/Problem'}
    delete:
      tags: [Namespaces]
      operationId: deleteNamespace
      summary: Delete a namespace
      description: Commands in flight finish first. The data stays, unless it is purged.
      parameters:
        - {$ref: '#/components/parameters/If-Match'}
        - {$ref: '#/components/parameters/purge'}
        - {name: force, in: query, description: Purge although a host is using it., schema: {type: boolean, default: false}}
      responses:
        '200':
          description: It is gone, but the purge has kept files.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/KeptFiles'}
        '204': {description: 'It is gone, or was never there.'}
        default: {$ref: '#/components/responses/Problem'}
  /api/v1/subsystems/{nqn}/namespaces/{nsid}/reopen:
    parameters:
      - {$ref: '#/components/parameters/nqn'}
      - {$ref: '#/components/parameters/nsid'}
    post:
      tags: [Namespaces]
      operationId: reopenNamespace
      summary: Close a backend and open it again
      description: Clears a failed sync or a loss. Hosts keep their disk, and retry meanwhile. Another disk is refused.
      parameters:
        - {$ref: '#/components/parameters/If-Match'}
      responses:
        '200':
          description: It is done.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Namespace'}
        default: {$ref: '#/components/responses/Problem'}
  /api/v1/subsystems/{nqn}/namespaces/{nsid}/adopt:
    parameters:
      - {$ref: '#/components/parameters/nqn'}
      - {$ref: '#/components/parameters/nsid'}
    post:
      tags: [Namespaces]
      operationId: adoptBackend
      summary: Take the file or device at a namespace's path as its disk
      description: For a restored backup. Hosts get that data under the namespace's identity, so stop their use of it first.
      parameters:
        - {$ref: '#/components/parameters/If-Match'}
      responses:
        '200':
          description: It is done.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Namespace'}
        default: {$ref: '#/components/responses/Problem'}
  /api/v1/subsystems/{nqn}/hosts:
    parameters:
      - {$ref: '#/components/parameters/nqn'}
    get:
      tags: [Hosts]
      operationId: listHosts
      summary: List the hosts
      responses:
        '200':
          description: The hosts, in order.
          content:
            application/json:
              schema:
                type: array
                items: {$ref: '#/components/schemas/Host'}
        default: {$ref: '#/components/responses/Problem'}
  /api/v1/subsystems/{nqn}/hosts/{hostNqn}:
    parameters:
      - {$ref: '#/components/parameters/nqn'}
      - {$ref: '#/components/parameters/hostNqn'}
    get:
      tags: [Hosts]
      operationId: getHost
      summary: Read a host
      responses:
        '200':
          description: The host.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Host'}
        default: {$ref: '#/components/responses/Problem'}
    put:
      tags: [Hosts]
      operationId: putHost
      summary: Create or replace a host
      description: Lets the host connect. A key that is replaced still works for keyOverlapSeconds.
      parameters:
        - {$ref: '#/components/parameters/If-Match'}
        - {$ref: '#/components/parameters/If-None-Match'}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/Host'}
      responses:
        '200':
          description: It was replaced.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Host'}
        '201':
          description: It was created.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Host'}
        default: {$ref: '#/components/responses/Problem'}
    patch:
      tags: [Hosts]
      operationId: patchHost
      summary: Change some fields of a host
      parameters:
        - {$ref: '#/components/parameters/If-Match'}
      requestBody:
        required: true
        content:
          application/merge-patch+json:
            schema: {$ref: '#/components/schemas/MergePatch'}
      responses:
        '200':
          description: It was changed.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Host'}
        default: {$ref: '#/components/responses/Problem'}
    delete:
      tags: [Hosts]
      operationId: deleteHost
      summary: Delete a host
      description: Its connections end, unless the subsystem allows any host.
      parameters:
        - {$ref: '#/components/parameters/If-Match'}
      responses:
        '204': {description: 'It is gone, or was never there.'}
        default: {$ref: '#/components/responses/Problem'}
  /api/v1/hosts:
    get:
      tags: [Hosts]
      operationId: listHostProfiles
      summary: List the hosts' profiles
      responses:
        '200':
          description: The hosts' profiles, in order.
          content:
            application/json:
              schema:
                type: array
                items: {$ref: '#/components/schemas/HostProfile'}
        default: {$ref: '#/components/responses/Problem'}
  /api/v1/hosts/{hostNqn}:
    parameters:
      - {$ref: '#/components/parameters/hostNqn'}
    get:
      tags: [Hosts]
      operationId: getHostProfile
      summary: Read a host's profile
      responses:
        '200':
          description: The host's profile.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/HostProfile'}
        default: {$ref: '#/components/responses/Problem'}
    put:
      tags: [Hosts]
      operationId: putHostProfile
      summary: Create or replace a host's profile
      parameters:
        - {$ref: '#/components/parameters/If-Match'}
        - {$ref: '#/components/parameters/If-None-Match'}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/HostProfile'}
      responses:
        '200':
          description: It was replaced.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/HostProfile'}
        '201':
          description: It was created.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/HostProfile'}
        default: {$ref: '#/components/responses/Problem'}
    patch:
      tags: [Hosts]
      operationId: patchHostProfile
      summary: Change some fields of a host's profile
      parameters:
        - {$ref: '#/components/parameters/If-Match'}
      requestBody:
        required: true
        content:
          application/merge-patch+json:
            schema: {$ref: '#/components/schemas/MergePatch'}
      responses:
        '200':
          description: It was changed.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/HostProfile'}
        default: {$ref: '#/components/responses/Problem'}
    delete:
      tags: [Hosts]
      operationId: deleteHostProfile
      summary: Delete a host's profile
      parameters:
        - {$ref: '#/components/parameters/If-Match'}
      responses:
        '204': {description: 'It is gone, or was never there.'}
        default: {$ref: '#/components/responses/Problem'}
  /api/v1/tokens:
    get:
      tags: [Tokens]
      operationId: listTokens
      summary: List the named tokens
      responses:
        '200':
          description: The named tokens, in order.
          content:
            application/json:
              schema:
                type: array
                items: {$ref: '#/components/schemas/Token'}
        default: {$ref: '#/components/responses/Problem'}
  /api/v1/tokens/{name}:
    parameters:
      - {$ref: '#/components/parameters/name'}
    get:
      tags: [Tokens]
      operationId: getToken
      summary: Read a named token
      responses:
        '200':
          description: The named token.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Token'}
        default: {$ref: '#/components/responses/Problem'}
    put:
      tags: [Tokens]
      operationId: putToken
      summary: Create or replace a named token
      parameters:
        - {$ref: '#/components/parameters/If-Match'}
        - {$ref: '#/components/parameters/If-None-Match'}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/Token'}
      responses:
        '200':
          description: It has the stated role, and is the same token as before.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Token'}
        '201':
          description: It was created. Only this reply has the token.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Token'}
        default: {$ref: '#/components/responses/Problem'}
    patch:
      tags: [Tokens]
      operationId: patchToken
      summary: Change some fields of a named token
      parameters:
        - {$ref: '#/components/parameters/If-Match'}
      requestBody:
        required: true
        content:
          application/merge-patch+json:
            schema: {$ref: '#/components/schemas/MergePatch'}
      responses:
        '200':
          description: It was changed.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Token'}
        default: {$ref: '#/components/responses/Problem'}
    delete:
      tags: [Tokens]
      operationId: deleteToken
      summary: Delete a named token
      parameters:
        - {$ref: '#/components/parameters/If-Match'}
      responses:
        '204': {description: 'It is gone, or was never there.'}
        default: {$ref: '#/components/responses/Problem'}
  /api/v1/drain:
    get:
      tags: [Drain]
      operationId: getDrain
      summary: Read whether the node is drained
      responses:
        '200':
          description: The state, and what a drain leaves without a path.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Drain'}
        default: {$ref: '#/components/responses/Problem'}
    put:
      tags: [Drain]
      operationId: drain
      summary: Make every path through this node inaccessible
      responses:
        '200':
          description: It is drained, and no write is in flight.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Drain'}
        default: {$ref: '#/components/responses/Problem'}
    delete:
      tags: [Drain]
      operationId: endDrain
      summary: Take the work back
      responses:
        '204': {description: It is not drained.}
        default: {$ref: '#/components/responses/Problem'}
  /api/v1/audit:
    get:
      tags: [Audit]
      operationId: listAuditEntries
      summary: List who changed what
      parameters:
        - {name: after, in: query, description: 'The entries that follow this id, in place of the newest.', schema: {type: integer, format: int64}}
        - {name: limit, in: query, description: How many at most., schema: {type: integer, minimum: 1, maximum: 1000, default: 1000}}
        - {name: actor, in: query, description: Only those of this actor., schema: {type: string}}
        - {name: action, in: query, description: Only those with this action., schema: {type: string}}
        - {name: subject, in: query, description: Only those whose subject contains this., schema: {type: string}}
      responses:
        '200':
          description: Oldest first.
          content:
            application/json:
              schema: {type: array, items: {$ref: '#/components/schemas/AuditEntry'}}
        default: {$ref: '#/components/responses/Problem'}
  /api/v1/machine:
    get:
      tags: [Status]
      operationId: getMachine
      summary: Check what the target's machine offers RDMA
      responses:
        '200':
          description: The findings.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Machine'}
        default: {$ref: '#/components/responses/Problem'}
  /api/v1/config:
    get:
      tags: [Configuration]
      operationId: getConfig
      summary: Read everything but keys
      responses:
        '200':
          description: The configuration.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Config'}
        default: {$ref: '#/components/responses/Problem'}
    put:
      tags: [Configuration]
      operationId: putConfig
      summary: Replace everything, or import a file of nvmetcli
      description: All or nothing. What stays the same is not disturbed. Without merge, a subsystem has only the namespaces
        and hosts that it lists.
      parameters:
        - {$ref: '#/components/parameters/dryRun'}
        - {$ref: '#/components/parameters/merge'}
        - {$ref: '#/components/parameters/format'}
        - {name: force, in: query, description: 'Apply it although it leaves nothing.', schema: {type: boolean, default: false}}
        - {name: values, in: query, description: Give each change its old and new values., schema: {type: boolean, default: false}}
        - {$ref: '#/components/parameters/If-Match'}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/Config'}
          application/yaml:
            schema: {$ref: '#/components/schemas/Config'}
      responses:
        '200':
          description: What changed, or would.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Result'}
        default: {$ref: '#/components/responses/Problem'}
  /api/v1/config/backup:
    get:
      tags: [Configuration]
      operationId: backUpConfig
      summary: Download the configuration with its keys, encrypted
      description: It needs NVMEOF_BACKUP_KEY_FILE.
      responses:
        '200':
          description: The backup.
          content:
            application/octet-stream:
              schema: {type: string, format: binary}
        default: {$ref: '#/components/responses/Problem'}
    put:
      tags: [Configuration]
      operationId: restoreConfig
      summary: Restore a backup of the configuration
      description: It removes nothing. A namespace whose data is missing comes back disabled.
      parameters:
        - {$ref: '#/components/parameters/dryRun'}
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema: {type: string, format: binary}
      responses:
        '200':
          description: What changed, or would.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Result'}
        default: {$ref: '#/components/responses/Problem'}
  /api/v1/connections:
    get:
      tags: [Status]
      operationId: listConnections
      summary: List the controllers
      responses:
        '200':
          description: Oldest first.
          content:
            application/json:
              schema:
                type: array
                items: {$ref: '#/components/schemas/Connection'}
        default: {$ref: '#/components/responses/Problem'}
  /api/v1/connections/{id}:
    parameters:
      - {$ref: '#/components/parameters/id'}
    get:
      tags: [Status]
      operationId: getConnection
      summary: Read a controller
      responses:
        '200':
          description: The controller.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Connection'}
        default: {$ref: '#/components/responses/Problem'}
    delete:
      tags: [Status]
      operationId: deleteConnection
      summary: Drop a controller
      description: Its host usually connects again.
      responses:
        '204': {description: It is gone.}
        default: {$ref: '#/components/responses/Problem'}
  /api/v1/devices:
    get:
      tags: [Status]
      operationId: listDevices
      summary: List the RDMA devices
      responses:
        '200':
          description: The devices.
          content:
            application/json:
              schema:
                type: array
                items: {$ref: '#/components/schemas/Device'}
        default: {$ref: '#/components/responses/Problem'}
  /api/v1/storage:
    get:
      tags: [Status]
      operationId: listStorage
      summary: List the storage roots
      responses:
        '200':
          description: The roots.
          content:
            application/json:
              schema:
                type: array
                items: {$ref: '#/components/schemas/StorageRoot'}
        default: {$ref: '#/components/responses/Problem'}
  /api/v1/storage/adopt:
    post:
      tags: [Status]
      operationId: adoptStorageRoot
      summary: Accept a storage root as it is now
      description: Lets files be made in a root that is no longer the folder or the mount that it was.
      parameters:
        - {name: root, in: query, required: true, description: As in NVMEOF_STORAGE_ROOTS., schema: {type: string}}
      responses:
        '204': {description: It is accepted.}
        default: {$ref: '#/components/responses/Problem'}
  /api/v1/events:
    get:
      tags: [Status]
      operationId: listEvents
      summary: List recent events, or stream them
      parameters:
        - {$ref: '#/components/parameters/after'}
        - {$ref: '#/components/parameters/Last-Event-ID'}
      responses:
        '200':
          description: Oldest first.
          content:
            application/json:
              schema:
                type: array
                items: {$ref: '#/components/schemas/Event'}
            text/event-stream:
              schema: {type: string, description: 'Server-sent events, each with an id and an Event as its data.'}
        default: {$ref: '#/components/responses/Problem'}
  /api/v1/version:
    get:
      tags: [Status]
      operationId: getVersion
      summary: Read the release
      responses:
        '200':
          description: The release.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Version'}
        default: {$ref: '#/components/responses/Problem'}
components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: 'A named token, NVMEOF_API_TOKEN, a line of NVMEOF_API_TOKEN_FILE, or api-token in
        the state folder.'}
  headers:
    ETag:
      description: Changes with the object's fields, but not with its status or keys.
      schema: {type: string}
  parameters:
    name:
      name: name
      in: path
      description: 1 to 63 letters, digits, '.', '_' or '-'.
      required: true
      schema: {type: string}
    nqn:
      name: nqn
      in: path
      description: 'The subsystem''s NQN: up to 223 bytes of UTF-8, percent-encoded.'
      required: true
      schema: {type: string}
    hostNqn:
      name: hostNqn
      in: path
      description: The host's NQN, percent-encoded.
      required: true
      schema: {type: string}
    nsid:
      name: nsid
      in: path
      description: The namespace's number.
      required: true
      schema: {type: integer, minimum: 1, maximum: 8192}
    id:
      name: id
      in: path
      description: The connection's id.
      required: true
      schema: {type: integer, format: int64}
    purge:
      name: purge
      in: query
      description: Also delete the files that the target made.
      schema: {type: boolean, default: false}
    snapshot:
      name: snapshot
      in: path
      description: The snapshot's name, in the form of any other.
      required: true
      schema: {type: string}
    purgeImage:
      name: purge
      in: query
      description: Whether its image is deleted. By default it is if the target made it.
      schema: {type: boolean}
    force:
      name: force
      in: query
      description: Delete its snapshots with it.
      schema: {type: boolean, default: false}
    dataFormat:
      name: format
      in: query
      description: Every byte, or a sparse tar archive with a checksum.
      schema: {type: string, enum: [raw, tar], default: raw}
    sha256:
      name: sha256
      in: query
      description: That of the whole upload, in hexadecimal. Other data is refused.
      schema: {type: string}
    Range:
      name: Range
      in: header
      description: One range of bytes.
      schema: {type: string}
    If-Range:
      name: If-Range
      in: header
      description: The range is sent only if the data still has this ETag, and else all of it.
      schema: {type: string}
    Content-Range:
      name: Content-Range
      in: header
      description: Which part of the upload this is, as `bytes FIRST-LAST/TOTAL`.
      schema: {type: string}
    Want-Repr-Digest:
      name: Want-Repr-Digest
      in: header
      description: With `sha-256=1`, the reply's Repr-Digest has the checksum of the whole.
      schema: {type: string}
    dryRun:
      name: dryRun
      in: query
      description: Return the changes, and make none.
      schema: {type: boolean, default: false}
    merge:
      name: merge
      in: query
      description: Remove no object, and keep the fields that the document leaves out.
      schema: {type: boolean, default: false}
    format:
      name: format
      in: query
      description: The body is what `nvmetcli save` wrote.
      schema:
        type: string
        enum: [nvmetcli]
    after:
      name: after
      in: query
      description: Only events with a greater id. One that has not been given out yet selects them all.
      schema: {type: integer, format: int64}
    Last-Event-ID:
      name: Last-Event-ID
      in: header
      description: Where a stream resumes.
      schema: {type: string}
    If-Match:
      name: If-Match
      in: header
      description: Only if the object has this ETag.
      schema: {type: string}
    If-None-Match:
      name: If-None-Match
      in: header
      description: With `*`, only if the object does not exist.
      schema: {type: string}
  responses:
    Problem:
      description: 400 names the field; 401 bad token; 403 a reader may not, or data routes are off; 404; 408 the body stalled; 409 names what is in the way; 412 a condition failed; 413 too
        large; 503 try again; 507 a disk is full or failed.
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
  schemas:
    Listener:
      type: object
      description: An address on which hosts may connect.
      required: [address]
      properties:
        name: {type: string, description: As in the URL. Required in a list.}
        transport: {type: string, description: How hosts connect., enum: [rdma, tcp], default: rdma}
        address: {type: string, description: 'An IP address. 0.0.0.0 and :: mean all; a link-local one may end in %interface.'}
        port: {type: integer, description: The port., minimum: 1, maximum: 65535, default: 4420}
        advertisedAddress: {type: string, description: 'The address that discovery gives for it, where hosts come through NAT.'}
        probePort: {type: integer, description: A datagram port that answers udaddy. Only for RDMA., minimum: 1, maximum: 65535}
        tos: {type: integer, description: 'The traffic class of new connections, as the whole byte: four times the DSCP.',
          minimum: 0, maximum: 255}
        portId: {type: integer, description: 'Its id in the discovery log. Chosen if omitted, and then kept.', minimum: 0,
          maximum: 65535}
        discovery: {type: string, description: 'Whether discovery here lists the paths through all listeners, or only its own.',
          enum: [all, own], default: all}
        anaStates:
          type: object
          description: The state of each ANA group, 1 to 128, on this path. One that is not listed is optimized.
          additionalProperties:
            type: string
            enum: [optimized, non-optimized, inaccessible]
        status: {$ref: '#/components/schemas/ListenerStatus', readOnly: true, description: What it is doing. Ignored in
            a request.}
      examples:
        - name: main
          address: 0.0.0.0
          port: 4420
          anaStates: {'1': optimized}
    ListenerStatus:
      type: object
      description: What a listener is doing.
      properties:
        state:
          type: string
          description: Whether it is bound.
          enum: [listening, waiting]
        reason: {type: string, description: 'Why it waits, or what hampers it.'}
        children:
          type: array
          description: One for each RDMA device on which it listens.
          items:
            type: object
            description: A child listener.
            properties:
              device: {type: string, description: The device's name.}
        connections: {type: integer, description: How many controllers it has.}
        queues: {type: integer, description: 'Its connections, one for each queue.'}
        probe:
          type: object
          description: Its probe port.
          properties:
            state:
              type: string
              description: Whether it is bound.
              enum: [listening, waiting]
            reason: {type: string, description: Why it waits.}
        file: {type: string, description: 'The configuration file that defines it, if one does.'}
    Referral:
      type: object
      description: Another discovery service.
      required: [address]
      properties:
        name: {type: string, description: As in the URL. Required in a list.}
        transport: {type: string, description: How hosts connect to it., enum: [rdma, tcp], default: rdma}
        address: {type: string, description: An IP address that hosts can reach.}
        port: {type: integer, description: Its port., minimum: 1, maximum: 65535, default: 4420}
        portId: {type: integer, description: 'Its id in the discovery log. Chosen if omitted, and then kept.', minimum: 0,
          maximum: 65535}
        listeners:
          type: array
          description: The listeners whose discovery logs have it. Omitted means all.
          items: {type: string}
        status: {$ref: '#/components/schemas/ReferralStatus', readOnly: true, description: What it is doing. Ignored in
            a request.}
      examples:
        - {name: rack-2, address: 192.0.2.20, port: 4420}
    ReferralStatus:
      type: object
      description: Where a referral comes from.
      properties:
        file: {type: string, description: 'The configuration file that defines it, if one does.'}
    Pool:
      type: object
      description: Where volumes are kept. It has either a path or a ceph.
      properties:
        name: {type: string, description: As in the URL. Required in a list.}
        path: {type: string, description: A folder under a storage root.}
        ceph: {$ref: '#/components/schemas/Ceph'}
        overcommit: {type: number, description: How many times its capacity its volumes may add up to., default: 10}
        maxVolumeSize:
          type: [integer, string]
          description: The size of its largest volume. By default its capacity, but at least 1 TiB.
        status: {$ref: '#/components/schemas/PoolStatus', readOnly: true, description: What it holds. Ignored in a request.}
      examples:
        - {path: /var/lib/nvmeof-target/volumes, overcommit: 20}
    Ceph:
      type: object
      description: One of Ceph's RBD pools.
      required: [monitors, pool, user]
      properties:
        monitors:
          type: array
          description: Hosts, with or without a port.
          items: {type: string}
        pool: {type: string, description: Its name in Ceph.}
        user: {type: string, description: 'Ceph''s user, with or without "client.".'}
        key:
          type: [string, 'null']
          description: The user's key. It is never returned, is kept if omitted, and null clears it.
          writeOnly: true
    PoolStatus:
      type: object
      description: What a pool holds.
      properties:
        state:
          type: string
          description: Whether it answers.
          enum: [available, unavailable]
        reason: {type: string, description: What is wrong.}
        path: {type: string, description: Its folder.}
        capacityBytes: {type: integer, description: What it can hold. Absent if it does not tell., format: int64}
        freeBytes: {type: integer, description: What is free., format: int64}
        provisionedBytes: {type: integer, description: The sum of its volumes' sizes., format: int64}
        volumes: {type: integer, description: How many it has.}
        file: {type: string, description: 'The configuration file that defines it, if one does.'}
    Volume:
      type: object
      description: An image that exists whether or not a namespace exports it.
      properties:
        name: {type: string, description: As in the URL. Required in a list.}
        pool: {type: string, description: 'By default its source''s, the one that holds its path, or default.'}
        size:
          type: [integer, string]
          description: Bytes, or text such as 10GiB. Required for a blank volume, and kept if omitted.
        blockSize:
          type: integer
          description: That of its namespaces. 512, or its source's.
          enum: [512, 1024, 2048, 4096]
        labels: {$ref: '#/components/schemas/Labels'}
        preallocate: {type: boolean, description: Take the space when it is made or grown., default: false}
        source:
          type: object
          description: What it is a clone of.
          required: [volume]
          properties:
            volume: {type: string, description: A volume.}
            snapshot: {type: string, description: 'One of its snapshots, or else the volume as it is now.'}
        path: {type: string, description: A file in a pool's folder to adopt.}
        namespace:
          type: object
          description: A namespace whose file to adopt. Its hosts notice nothing.
          writeOnly: true
          required: [subsystem, nsid]
          properties:
            subsystem: {type: string, description: Its subsystem's NQN.}
            nsid: {type: integer, description: Its number.}
        existing:
          type: boolean
          description: Its image is in the pool, so none is made. The target sets it in what it returns.
          default: false
        snapshots:
          type: array
          description: In a request they count only while an existing volume is adopted.
          items: {$ref: '#/components/schemas/Snapshot'}
        status: {$ref: '#/components/schemas/ImageStatus', readOnly: true, description: What it is doing. Ignored in a request.}
      examples:
        - {size: 64MiB, labels: {team: databases}}
    Snapshot:
      type: object
      description: A volume's data as it was at one instant.
      properties:
        name: {type: string, description: As in the URL. Required in a list.}
        labels: {$ref: '#/components/schemas/Labels'}
        existing:
          type: boolean
          description: It is in the pool, so none is taken. The target sets it in what it returns.
          default: false
        createdAt: {type: string, description: Its instant. In a request it counts only with existing., format: date-time}
        status: {$ref: '#/components/schemas/ImageStatus', readOnly: true, description: What it is doing. Ignored in a request.}
      examples:
        - {}
    SnapshotGroup:
      type: object
      description: Snapshots of one name and one instant.
      required: [volumes]
      properties:
        volumes:
          type: array
          description: Their volumes.
          items: {type: string}
        labels: {$ref: '#/components/schemas/Labels'}
      examples:
        - volumes: [main]
    Labels:
      type: object
      description: Text for your own use.
      additionalProperties: {type: string}
    ImageStatus:
      type: object
      description: What a volume or a snapshot is doing.
      properties:
        state:
          type: string
          description: Copying and failed tell of a snapshot, clone or rollback that has outlasted its request.
          enum: [ready, copying, failed, missing, unavailable]
        reason: {type: string, description: What is wrong.}
        sizeBytes: {type: integer, description: The image's size., format: int64}
        allocatedBytes: {type: integer, description: 'The space that it takes, with what it shares with others.', format: int64}
        path: {type: string, description: Its file.}
        usedBy:
          type: array
          description: The namespaces that have the volume.
          items:
            type: object
            description: A namespace.
            properties:
              subsystem: {type: string, description: Its subsystem's NQN.}
              nsid: {type: integer, description: Its number.}
              enabled: {type: boolean, description: Whether hosts see it.}
        progress:
          type: object
          description: How far the copy has come. Holes count too.
          properties:
            copiedBytes: {type: integer, description: So far., format: int64}
            totalBytes: {type: integer, description: In all., format: int64}
        upload: {$ref: '#/components/schemas/Received', readOnly: true, description: An upload that is under way or has broken off.}
        file: {type: string, description: 'The configuration file that defines it, if one does.'}
    Received:
      type: object
      description: How far an upload has come.
      properties:
        receivedBytes: {type: integer, description: Where it goes on., format: int64}
        totalBytes:
          type: [integer, 'null']
          description: Its length, if the client has stated that.
          format: int64
    Subsystem:
      type: object
      description: A set of namespaces, and who may reach it.
      properties:
        nqn: {type: string, description: As in the URL. Required in a list.}
        allowAnyHost: {type: boolean, description: Whether hosts that are not listed may connect., default: false}
        listeners:
          type: array
          description: The listeners that serve it. Omitted means all, and [] none.
          items: {type: string}
        serial: {type: string, description: 'Generated if omitted, and then kept.', maxLength: 20}
        model: {type: string, description: The model that hosts see., maxLength: 40, default: nvmeof-target}
        controllerIdMin: {type: integer, description: The first controller id. Targets that serve one subsystem need separate
            ranges., minimum: 1, maximum: 65519, default: 1}
        controllerIdMax: {type: integer, description: The last controller id., minimum: 1, maximum: 65519, default: 65519}
        hostGroups: {type: array, description: The groups whose hosts may connect., items: {type: string}}
        suspended: {type: boolean, description: 'Whether all its paths are inaccessible, so that its hosts wait. Omitted keeps it.'}
        suspendedBy: {type: string, description: 'Who or what has suspended it. Omitted keeps it, and it ends with the suspension.'}
        namespaces:
          type: array
          description: If omitted, a PUT of the subsystem leaves them alone, and a whole configuration has none.
          items: {$ref: '#/components/schemas/Namespace'}
        hosts:
          type: array
          description: If omitted, as for namespaces. In a request, an NQN alone will do for an entry.
          items: {$ref: '#/components/schemas/Host'}
        status: {$ref: '#/components/schemas/SubsystemStatus', readOnly: true, description: What it is doing. Ignored in
            a request.}
      examples:
        - nqn: nqn.2026-01.com.example:disks
          hosts:
            - {hostNqn: 'nqn.2026-01.com.example:host-1'}
          namespaces:
            - nsid: 1
              backend: {type: file, path: /var/lib/nvmeof-target/volumes/disk1, size: 1GiB}
    SubsystemStatus:
      type: object
      description: What a subsystem is doing.
      properties:
        connections: {type: integer, description: How many controllers it has.}
        file: {type: string, description: 'The configuration file that defines it, if one does.'}
    Namespace:
      type: object
      description: A disk.
      required: [backend]
      properties:
        nsid: {type: integer, description: As in the URL. Required in a list., minimum: 1, maximum: 8192}
        backend: {$ref: '#/components/schemas/Backend'}
        blockSize:
          type: integer
          description: 512, or the device's if larger. Kept if omitted.
          enum: [512, 1024, 2048, 4096]
        uuid: {type: string, description: 'Generated if omitted, and then kept. All zeros means none.'}
        nguid: {type: string, description: '32 hexadecimal digits. Taken from the UUID if omitted, and then kept.'}
        eui64: {type: string, description: '16 hexadecimal digits. None unless given, and then kept.'}
        readOnly: {type: boolean, description: Whether writes are refused., default: false}
        enabled: {type: boolean, description: Whether hosts see it., default: true}
        anaGroup: {type: integer, description: Its ANA group., minimum: 1, maximum: 128, default: 1}
        limits: {$ref: '#/components/schemas/Limits'}
        shared: {type: boolean, description: 'Whether another target serves the backend too. Gives up the exclusive open,
            reservations and fused commands.', default: false}
        hosts:
          type: array
          description: The NQNs of the hosts that see it. Omitted means all that may connect, and [] none.
          items: {type: string}
        status: {$ref: '#/components/schemas/NamespaceStatus', readOnly: true, description: What it is doing. Ignored in
            a request.}
      examples:
        - nsid: 1
          backend: {type: file, path: /var/lib/nvmeof-target/volumes/disk1, size: 1GiB}
    Backend:
      type: object
      description: Where a namespace keeps its blocks.
      required: [type]
      properties:
        type:
          type: string
          description: A memory backend is lost at a restart, and a null one keeps nothing.
          enum: [volume, file, device, memory, 'null']
        volume: {type: string, description: The name of the volume.}
        path: {type: string, description: 'Of a file or a device: absolute, and under a storage root.'}
        size:
          type: [integer, string]
          description: Bytes, or text such as 1GiB or 2TB. Grows a file, and makes one for a new namespace. Required for
            memory and null.
        preallocate: {type: boolean, description: 'Take a file''s space now, instead of leaving it sparse.', default: false}
        existing:
          type: boolean
          description: The identity has had data, so no blank file is made for it. The target sets it in what it returns.
          default: false
      examples:
        - {type: device, path: /dev/disk/by-id/dm-name-vg0-disk1}
    KeptFiles:
      type: object
      description: What a purge has not deleted.
      properties:
        kept:
          type: array
          description: In the order of their paths.
          items:
            type: object
            description: A file.
            properties:
              path: {type: string, description: As in the namespace's backend.}
              reason: {type: string, description: Why it stays.}
      examples:
        - kept: [{path: /var/lib/nvmeof-target/volumes/disk1, reason: the target did not make it}]
    NamespaceStatus:
      type: object
      description: What a namespace is doing.
      properties:
        state:
          type: string
          description: An unavailable one stays listed, and hosts retry. On standby it is another target's turn.
          enum: [available, standby, unavailable, disabled]
        reason: {type: string, description: What is wrong.}
        warning: {type: string, description: How the disk that hosts see differs from what is configured.}
        sizeBytes: {type: integer, description: The size that hosts see., format: int64}
        created: {type: boolean, description: Whether the target made the file.}
        diskId: {type: string, description: 'The device''s WWID or device-mapper UUID, or the id of Ceph''s image.'}
        reservations: {$ref: '#/components/schemas/Reservations'}
        file: {type: string, description: 'The configuration file that defines it, if one does.'}
    Reservations:
      type: object
      description: Present while any host is registered.
      properties:
        type: {type: string, description: Such as write-exclusive or exclusive-access-all-registrants. Absent if there is
            no reservation.}
        holder: {type: string, description: 'The holder''s host identifier, unless all registrants hold it.'}
        registrants:
          type: array
          description: Host identifiers, oldest first.
          items: {type: string}
        persistent: {type: boolean, description: Whether they outlive a restart.}
    Host:
      type: object
      description: A host that may connect.
      properties:
        hostNqn: {type: string, description: As in the URL. Required in a list.}
        dhchapKey:
          type: [string, 'null']
          writeOnly: true
          description: The DHHC-1 key that the host proves itself with. Omitted keeps it, and null clears it.
        dhchapControllerKey:
          type: [string, 'null']
          writeOnly: true
          description: The DHHC-1 key that the target proves itself with. Omitted keeps it, and null clears it.
        authRequired: {type: boolean, description: Always true with a key. True without one keeps the host out.}
        keyOverlapSeconds: {type: integer, description: How long a dhchapKey that is replaced still works. 0 ends earlier
            keys now., minimum: 0, maximum: 7776000, default: 86400}
        dhchapHash:
          type: string
          description: The hash that the host must offer. Omitted takes what it offers.
          enum: [sha256, sha384, sha512]
        dhchapGroup:
          type: string
          description: The Diffie-Hellman group that the host must offer. Omitted takes what it offers.
          enum: ['null', ffdhe2048, ffdhe3072, ffdhe4096, ffdhe6144, ffdhe8192]
        status: {$ref: '#/components/schemas/HostStatus', readOnly: true, description: What it is doing. Ignored in a request.}
      examples:
        - {hostNqn: 'nqn.2026-01.com.example:host-1', authRequired: true}
    HostStatus:
      type: object
      description: What a host is doing.
      properties:
        connections: {type: integer, description: How many controllers it has.}
        hasKey: {type: boolean, description: Whether it has a dhchapKey.}
        hasControllerKey: {type: boolean, description: Whether it has a dhchapControllerKey.}
        oldKeysExpireAt: {type: string, description: 'When the last replaced key stops working, while one works.', format: date-time}
        file: {type: string, description: 'The configuration file that defines it, if one does.'}
    HostProfile:
      type: object
      description: What holds for a host in every subsystem. Its keys serve those that list it without keys of their own.
      properties:
        hostNqn: {type: string, description: As in the URL. Required in a list.}
        dhchapKey:
          type: [string, 'null']
          writeOnly: true
          description: The DHHC-1 key that the host proves itself with. Omitted keeps it, and null clears it.
        dhchapControllerKey:
          type: [string, 'null']
          writeOnly: true
          description: The DHHC-1 key that the target proves itself with. Omitted keeps it, and null clears it.
        authRequired: {type: boolean, description: Always true with a key. True without one keeps the host out.}
        keyOverlapSeconds: {type: integer, description: How long a dhchapKey that is replaced still works. 0 ends earlier
            keys now., minimum: 0, maximum: 7776000, default: 86400}
        dhchapHash:
          type: string
          description: The hash that the host must offer. Omitted takes what it offers.
          enum: [sha256, sha384, sha512]
        dhchapGroup:
          type: string
          description: The Diffie-Hellman group that the host must offer. Omitted takes what it offers.
          enum: ['null', ffdhe2048, ffdhe3072, ffdhe4096, ffdhe6144, ffdhe8192]
        groups: {type: array, description: 'The groups that it is in, for the hostGroups of subsystems.', items: {type: string}}
        suspended: {type: boolean, description: 'Whether its paths are inaccessible, so that its I/O waits.', default: false}
        limits: {$ref: '#/components/schemas/Limits'}
        status: {$ref: '#/components/schemas/HostStatus', readOnly: true, description: What it is doing. Ignored in a request.}
      examples:
        - {hostNqn: 'nqn.2026-01.com.example:host-1', groups: [web], limits: {iops: 1000}}
    Limits:
      type: object
      description: The most that a host or a namespace may do. A field that is left out sets no limit.
      properties:
        iops: {type: integer, description: I/O commands in a second., minimum: 1, maximum: 10000000}
        bytesPerSecond: {type: [integer, string], description: 'Bytes read and written in a second, from 64KiB to 256GiB.'}
    Token:
      type: object
      description: A named token of the API.
      properties:
        name: {type: string, description: As in the URL.}
        role: {type: string, description: 'A reader changes nothing, and sees neither keys nor data.', enum: [reader, admin]}
        token: {type: string, readOnly: true, description: Only in the reply that creates it.}
        status: {$ref: '#/components/schemas/TokenStatus', readOnly: true, description: Ignored in a request.}
      examples:
        - {name: monitoring, role: reader}
    TokenStatus:
      type: object
      description: What is known of a token.
      properties:
        createdAt: {type: string, description: When it was made., format: date-time}
    Drain:
      type: object
      description: Whether the node is drained.
      properties:
        drained: {type: boolean, description: Whether every path through it is inaccessible.}
        since: {type: string, description: When the drain began., format: date-time}
        withoutOtherPath:
          type: array
          description: The enabled namespaces that are not shared. Their hosts wait while the node is drained.
          items:
            type: object
            properties:
              subsystem: {type: string, description: Its subsystem's NQN.}
              nsid: {type: integer, description: Its number.}
              volume: {type: string, description: 'Its volume, if it has one.'}
              hosts: {type: array, description: Those that are connected and see it., items: {type: string}}
    AuditEntry:
      type: object
      description: One change to one object.
      properties:
        id: {type: integer, description: Greater than that of each earlier entry., format: int64}
        time: {type: string, description: When it was made., format: date-time}
        actor: {type: string, description: 'A token''s name, a configuration file''s path, or in brackets a token that has no name.'}
        address: {type: string, description: 'The client''s IP address, or local.'}
        action: {type: string, description: What was done., enum: [create, update, delete, adopt, reopen, upload, rollback, disconnect]}
        kind: {type: string, description: What it was done to., enum: [listener, referral, pool, volume, snapshot, subsystem, namespace, host, token, drain, root, connection]}
        subject: {type: string, description: 'The object''s name, after that of its subsystem and a slash if it has one.'}
        options: {type: array, description: 'Such as purge and force.', items: {type: string}}
        before: {$ref: '#/components/schemas/Values'}
        after: {$ref: '#/components/schemas/Values'}
    Values:
      type: object
      description: The fields that an update changes, or all those of an object that comes or goes. A key shows as "(a key)".
      additionalProperties: true
    Machine:
      type: object
      description: The target's machine, as its process sees it.
      properties:
        rdma:
          type: array
          description: The checks of modules, memlock, devices and MTU.
          items:
            type: object
            properties:
              check: {type: string, description: What was checked.}
              state: {type: string, description: The result., enum: [ok, warning, failed]}
              detail: {type: string, description: What was found.}
              fix: {type: string, description: What to do about it.}
        addresses: {type: array, description: Its IP addresses that are neither loopback nor link-local., items: {type: string}}
    MergePatch: {type: object, description: 'An RFC 7396 patch: the fields to change. A null is as if a PUT omitted the
        field, except that it clears a key.'}
    Config:
      type: object
      description: The whole configuration.
      properties:
        listeners:
          type: array
          description: All listeners.
          items: {$ref: '#/components/schemas/Listener'}
        referrals:
          type: array
          description: All referrals.
          items: {$ref: '#/components/schemas/Referral'}
        pools:
          type: array
          description: Pools. One that is left out stays.
          items: {$ref: '#/components/schemas/Pool'}
        volumes:
          type: array
          description: Volumes. One that is left out stays.
          items: {$ref: '#/components/schemas/Volume'}
        hosts:
          type: array
          description: All hosts' profiles. Without this field they stay as they are.
          items: {$ref: '#/components/schemas/HostProfile'}
        subsystems:
          type: array
          description: All subsystems.
          items: {$ref: '#/components/schemas/Subsystem'}
      examples:
        - listeners:
            - {name: main, address: 0.0.0.0, port: 4420}
          subsystems:
            - nqn: nqn.2026-01.com.example:disks
              hosts:
                - {hostNqn: 'nqn.2026-01.com.example:host-1'}
              namespaces:
                - nsid: 1
                  backend: {type: file, path: /var/lib/nvmeof-target/volumes/disk1, size: 1GiB}
    Result:
      type: object
      description: The outcome of PUT /config.
      properties:
        dryRun: {type: boolean, description: Whether nothing was changed.}
        changes:
          type: array
          description: One for each object that differs.
          items: {$ref: '#/components/schemas/Change'}
        warnings:
          type: array
          description: What was not carried over, or was left in place.
          items: {type: string}
      examples:
        - dryRun: false
          changes:
            - action: update
              kind: namespace
              subsystem: nqn.2026-01.com.example:disks
              name: '1'
              fields: [backend]
          warnings: []
    Change:
      type: object
      description: One object's difference.
      properties:
        action:
          type: string
          description: What happens to it.
          enum: [create, update, delete]
        kind:
          type: string
          description: What it is.
          enum: [listener, referral, pool, volume, snapshot, subsystem, namespace, host]
        subsystem: {type: string, description: The NQN that holds a namespace or a host.}
        name: {type: string, description: 'Its name, NQN or number.'}
        fields:
          type: array
          description: Those that an update changes.
          items: {type: string}
        before: {$ref: '#/components/schemas/Values', description: Only with values=true.}
        after: {$ref: '#/components/schemas/Values', description: Only with values=true.}
    Connection:
      type: object
      description: A host's controller.
      properties:
        id: {type: integer, description: Unique in this process., format: int64}
        controllerId: {type: integer, description: The NVMe controller id.}
        hostNqn: {type: string, description: The host's NQN. Empty if it gave none.}
        hostId: {type: string, description: The host's identifier.}
        subsystemNqn: {type: string, description: The subsystem's NQN.}
        listener: {type: string, description: The listener that took it.}
        transport: {type: string, description: How the host came., enum: [rdma, tcp]}
        device: {type: string, description: The RDMA device. Left out on TCP.}
        localAddress: {type: string, description: The target's address.}
        localPort: {type: integer, description: The target's port.}
        remoteAddress: {type: string, description: The host's address.}
        remotePort: {type: integer, description: The host's port.}
        state: {type: string, description: 'connected until the host enables it, then live, and at last shut_down.'}
        connectedAt: {type: string, description: When it was made., format: date-time}
        ageSeconds: {type: integer, description: How long ago that was., format: int64}
        keepAliveTimeoutMillis: {type: integer, description: 0 for none., format: int64}
        identifiedNamespaces: {type: integer, description: How many namespaces the host has had described on it.}
        queues: {type: integer, description: 'How many it has, the admin queue included.'}
        queueDetails:
          type: array
          description: The admin queue, then the I/O queues.
          items: {$ref: '#/components/schemas/Queue'}
        io: {$ref: '#/components/schemas/Traffic'}
    Queue:
      type: object
      description: A queue of a controller.
      properties:
        id: {type: integer, description: 0 is the admin queue.}
        entries: {type: integer, description: Its depth.}
        reactor: {type: integer, description: The reactor that serves it.}
        commands: {type: integer, description: How many it has taken., format: int64}
    Traffic:
      type: object
      description: The totals of a controller's I/O queues.
      properties:
        commands: {type: integer, description: Commands., format: int64}
        readBytes: {type: integer, description: Bytes read., format: int64}
        writtenBytes: {type: integer, description: Bytes written., format: int64}
        errors: {type: integer, description: Commands that failed., format: int64}
    Device:
      type: object
      description: An RDMA device.
      properties:
        name: {type: string, description: The kernel's name for it.}
        guid: {type: string, description: Its node GUID.}
        protocol:
          type: string
          description: What it speaks.
          enum: [roce, infiniband, iwarp]
        state: {type: string, description: 'active, down, unusable, removing or failed.'}
        reason: {type: string, description: Why it is not active.}
        ports:
          type: array
          description: Its ports.
          items: {$ref: '#/components/schemas/Port'}
        addresses:
          type: array
          description: Its IP addresses.
          items: {type: string}
        children:
          type: array
          description: One for each listener that listens on it.
          items:
            type: object
            description: A child listener.
            properties:
              listener: {type: string, description: The listener's name.}
        connections: {type: integer, description: How many controllers it has.}
        queues: {type: integer, description: 'Its RDMA connections, one for each queue.'}
    Port:
      type: object
      description: A port of an RDMA device.
      properties:
        number: {type: integer, description: From 1.}
        state:
          type: string
          description: Whether it has a link.
          enum: [active, down]
        linkLayer:
          type: string
          description: Its kind.
          enum: [ethernet, infiniband]
        mtu: {type: integer, description: The active RDMA MTU in bytes.}
        gids:
          type: array
          description: Its GIDs.
          items: {type: string}
    StorageRoot:
      type: object
      description: A folder under which backends may lie.
      properties:
        path: {type: string, description: As in NVMEOF_STORAGE_ROOTS.}
        capacityBytes: {type: integer, description: Of its file system., format: int64}
        freeBytes: {type: integer, description: Of its file system., format: int64}
        unusedFiles:
          type: array
          description: Files that no namespace uses.
          items:
            type: object
            description: A file.
            properties:
              path: {type: string, description: Its path.}
              sizeBytes: {type: integer, description: Its length., format: int64}
        truncated: {type: boolean, description: Whether it holds more than was looked at.}
        error: {type: string, description: Why it could not be read.}
        changed: {type: string, description: 'How it differs from the folder that it was. No file is made in it meanwhile.'}
      examples:
        - path: /var/lib/nvmeof-target/volumes
          capacityBytes: 107374182400
          freeBytes: 53687091200
          unusedFiles: []
          truncated: false
    Event:
      type: object
      description: Something that happened.
      properties:
        id: {type: integer, description: 'Rises, also over a restart unless the clock was set back.', format: int64}
        time: {type: string, description: When., format: date-time}
        type: {type: string, description: Such as connect_refused or listener_waiting.}
        subject: {type: string, description: What it happened to.}
        reason: {type: string, description: 'Why, for people to read.'}
        details:
          type: object
          description: Such as hostNqn and hostAddress.
          additionalProperties: {type: string}
      examples:
        - id: 1767225600000001
          time: '2026-01-01T00:00:00Z'
          type: config_changed
          subject: main
          reason: create listener
          details: {}
    Version:
      type: object
      description: The release.
      properties:
        name: {type: string, description: nvmeof-target.}
        version: {type: string, description: The product's version.}
        java: {type: string, description: The runtime's version.}
    Problem:
      type: object
      description: An RFC 9457 problem document.
      properties:
        type: {type: string, description: 'Always about:blank.'}
        title: {type: string, description: The status's name.}
        status: {type: integer, description: The HTTP status.}
        detail: {type: string, description: 'What is wrong, and what to do.'}
        field: {type: string, description: 'The field at fault, if one is.'}
      examples:
        - {type: 'about:blank', title: Bad Request, status: 400, detail: 'backend.size: is required for a memory backend',
          field: backend.size}
