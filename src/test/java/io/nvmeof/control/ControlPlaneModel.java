package io.nvmeof.control;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostController;
import io.nvmeof.host.HostIdentity;
import io.nvmeof.host.HostQueue;
import io.nvmeof.host.Reply;
import io.nvmeof.nvme.ConnectData;
import io.nvmeof.nvme.Opcodes;
import io.nvmeof.nvme.Status;
import io.nvmeof.nvme.Struct;
import io.nvmeof.rig.Rig;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.UUID;

/** What hosts may find on a node, going by the documents that it has accepted and by what they have written. */
final class ControlPlaneModel {
    private static final int DATA_BYTES = 4096;
    private static final int UUID_DESCRIPTOR = 3;

    private final Random random;
    private final List<UUID> identities;
    private final Map<String, ObjectNode> documents = new HashMap<>();
    private final Set<List<String>> lockedHosts = new HashSet<>();
    private final Map<UUID, byte[]> data = new HashMap<>();

    /** The file that each identity was last served from, unless another has been served from it since. */
    private final Map<UUID, Object> homes = new HashMap<>();

    int verifiedReads;

    ControlPlaneModel(Random random, List<UUID> identities) {
        this.random = random;
        this.identities = identities;
    }

    ObjectNode document(String nqn) {
        return documents.get(nqn);
    }

    /** A host keeps its key until a document states that it has none. */
    void accept(ObjectNode subsystem) {
        String nqn = subsystem.get("nqn").asText();
        documents.put(nqn, subsystem);
        for (JsonNode host : subsystem.path("hosts")) {
            List<String> name = List.of(nqn, host.get("hostNqn").asText());
            if (host.path("dhchapKey").isNull()) {
                lockedHosts.remove(name);
            } else if (host.has("dhchapKey") || host.path("authRequired").asBoolean()) {
                lockedHosts.add(name);
            }
        }
    }

    /** The operator has purged the disk, or has adopted other data for it. */
    void release(UUID identity) {
        data.remove(identity);
        homes.remove(identity);
    }

    /** @param justOpened whether the node has tried every backend since its files last changed */
    void check(RigNode node, boolean justOpened) throws IOException {
        for (ObjectNode subsystem : documents.values()) {
            String nqn = subsystem.get("nqn").asText();
            RandomDocuments.GUESTS.forEach(guest -> checkAccess(node, subsystem, guest));
            try (HostController host = node.rig.connect(Rig.HOST, nqn)) {
                for (int nsid = 1; nsid <= RandomDocuments.NAMESPACES; nsid++) {
                    JsonNode stated = RandomDocuments.namespaceOf(subsystem, nsid);
                    checkDisk(node, host, new NamespaceKey(nqn, nsid), stated, justOpened);
                }
            }
        }
    }

    private void checkAccess(RigNode node, ObjectNode subsystem, HostIdentity guest) {
        String nqn = subsystem.get("nqn").asText();
        try (HostQueue queue = node.rig.queue(0)) {
            Reply reply = queue.call(Cmd.connect(guest, nqn, ConnectData.ANY_CONTROLLER, 0, HostQueue.ENTRIES));
            // Above the controller id lie the bits that ask for authentication.
            boolean inWithNoKey = reply.status() == Status.SUCCESS && reply.result() >>> Short.SIZE == 0;
            if (RandomDocuments.hostOf(subsystem, guest).isObject()) {
                assertThat(inWithNoKey)
                        .as("%s is in %s with no key", guest.nqn(), nqn)
                        .isEqualTo(!lockedHosts.contains(List.of(nqn, guest.nqn())));
            } else if (!subsystem.path("allowAnyHost").asBoolean()) {
                assertThat(reply.status()).as("%s in %s", guest.nqn(), nqn).isEqualTo(Status.CONNECT_INVALID_HOST);
            }
        }
    }

    private void checkDisk(RigNode node, HostController host, NamespaceKey key, JsonNode stated, boolean justOpened)
            throws IOException {
        Reply names = host.admin().call(Cmd.identify(Opcodes.Identify.NAMESPACE_DESCRIPTORS, key.nsid()));
        boolean shown = stated.isObject() && stated.path("enabled").asBoolean(true);
        assertThat(names.status() == Status.SUCCESS).as("%s is shown", key).isEqualTo(shown);
        if (!shown) {
            return;
        }
        UUID identity = uuidIn(names.data());
        host.admin().ok(Cmd.identify(Opcodes.Identify.NAMESPACE, key.nsid()));
        Reply read = node.call(host.io(), Cmd.read(key.nsid(), 0, DATA_BYTES));
        if (read.status() != Status.SUCCESS) {
            Optional<Object> atPath =
                    ShuffledFiles.fileAt(Path.of(stated.at("/backend/path").asText()));
            assertThat(justOpened && atPath.isPresent() && atPath.get().equals(homes.get(identity)))
                    .as(
                            "%s is refused its own file: %s",
                            key, node.drives().get(key).status())
                    .isFalse();
            return;
        }
        Object home = node.drives().get(key).openKey().orElseThrow();
        homes.values().remove(home);
        homes.put(identity, home);
        byte[] last = data.putIfAbsent(identity, read.bytes());
        if (last == null) {
            identities.add(identity);
        } else {
            assertThat(read.bytes()).as("the data of %s, as %s", key, identity).isEqualTo(last);
            verifiedReads++;
        }
        write(node, host, key, identity, stated.path("readOnly").asBoolean());
    }

    private void write(RigNode node, HostController host, NamespaceKey key, UUID identity, boolean readOnly) {
        if (readOnly || random.nextInt(3) > 0) {
            byte[] next = new byte[DATA_BYTES];
            random.nextBytes(next);
            int status = node.call(host.io(), Cmd.write(key.nsid(), 0, next)).status();
            assertThat(status)
                    .as("a write to %s", key)
                    .isEqualTo(readOnly ? Status.NAMESPACE_WRITE_PROTECTED : Status.SUCCESS);
            if (!readOnly) {
                data.put(identity, next);
            }
        }
    }

    private static UUID uuidIn(Struct descriptors) {
        int at = 0;
        while (descriptors.u8(at) != UUID_DESCRIPTOR) {
            at += Integer.BYTES + descriptors.u8(at + 1);
        }
        return descriptors.uuid(at + Integer.BYTES);
    }
}
