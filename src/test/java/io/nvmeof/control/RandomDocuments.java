package io.nvmeof.control;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nvmeof.config.Edits;
import io.nvmeof.host.HostIdentity;
import io.nvmeof.rig.Rig;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.UUID;

/** Makes and reads the part of a document that states one subsystem. */
final class RandomDocuments {
    static final List<HostIdentity> GUESTS = List.of(HostIdentity.named("one"), HostIdentity.named("two"));
    static final int NAMESPACES = 2;

    /** The identities that hosts have seen, which a careless operator may state again. */
    final List<UUID> identities = new ArrayList<>();

    private final Random random;
    private final ShuffledFiles files;

    RandomDocuments(Random random, ShuffledFiles files) {
        this.random = random;
        this.files = files;
    }

    static ObjectNode subsystem(String nqn) {
        ObjectNode subsystem = JsonNodeFactory.instance.objectNode().put("nqn", nqn);
        subsystem.putArray("hosts").addObject().put("hostNqn", Rig.HOST.nqn());
        return subsystem;
    }

    static JsonNode namespaceOf(JsonNode subsystem, int nsid) {
        return find(subsystem.path("namespaces"), "nsid", Integer.toString(nsid));
    }

    static JsonNode hostOf(JsonNode subsystem, HostIdentity host) {
        return find(subsystem.path("hosts"), "hostNqn", host.nqn());
    }

    static JsonNode find(JsonNode list, String key, String value) {
        return list.valueStream()
                .filter(item -> item.path(key).asText().equals(value))
                .findFirst()
                .orElse(JsonNodeFactory.instance.missingNode());
    }

    static ObjectNode without(ObjectNode subsystem, int nsid) {
        ObjectNode next = subsystem.deepCopy();
        next.withArray("namespaces")
                .removeIf(namespace -> namespace.path("nsid").asInt() == nsid);
        return next;
    }

    int anyNsid() {
        return 1 + random.nextInt(NAMESPACES);
    }

    ObjectNode edit(ObjectNode subsystem) {
        return switch (random.nextInt(6)) {
            case 0 -> without(subsystem, anyNsid());
            case 1, 2 -> editAccess(subsystem.deepCopy());
            default -> editNamespace(subsystem, anyNsid());
        };
    }

    private ObjectNode editAccess(ObjectNode subsystem) {
        String guest = GUESTS.get(random.nextInt(GUESTS.size())).nqn();
        ArrayNode hosts = subsystem.withArray("hosts");
        hosts.removeIf(host -> host.path("hostNqn").asText().equals(guest));
        switch (random.nextInt(8)) {
            case 0, 1 -> hosts.addObject().put("hostNqn", guest);
            case 2, 3 -> hosts.addObject().put("hostNqn", guest).put("dhchapKey", Edits.key(1));
            case 4 -> hosts.addObject().put("hostNqn", guest).putNull("dhchapKey");
            case 5 -> subsystem.put("allowAnyHost", true);
            default -> subsystem.remove("allowAnyHost");
        }
        return subsystem;
    }

    ObjectNode editNamespace(ObjectNode subsystem, int nsid) {
        ObjectNode next = without(subsystem, nsid);
        ObjectNode namespace = next.withArray("namespaces").addObject().put("nsid", nsid);
        if (!(namespaceOf(subsystem, nsid).deepCopy() instanceof ObjectNode old)) {
            ObjectNode backend = namespace.putObject("backend").put("type", "file");
            backend.put("path", files.anyPath().toString());
            if (random.nextInt(3) > 0) {
                backend.put("size", ShuffledFiles.BYTES);
            }
            if (!identities.isEmpty() && random.nextInt(3) == 0) {
                namespace.put(
                        "uuid",
                        identities.get(random.nextInt(identities.size())).toString());
            }
            return next;
        }
        namespace.setAll(old);
        switch (random.nextInt(6)) {
            case 0 -> namespace.put("readOnly", !old.path("readOnly").asBoolean());
            case 1 -> namespace.withObject("backend").put("size", ShuffledFiles.BYTES << random.nextInt(3));
            case 2 ->
                namespace.withObject("backend").put("path", files.anyPath().toString());
            default -> namespace.put("enabled", !old.path("enabled").asBoolean(true));
        }
        return next;
    }
}
