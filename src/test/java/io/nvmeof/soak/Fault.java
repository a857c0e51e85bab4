package io.nvmeof.soak;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Mapping;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** What the soak does to the target. No host may see an I/O error for any of it. */
enum Fault {
    DEVICE_REMOVED,
    WIRE_CUT,
    ADDRESS_REMOVED,
    CARRIER_LOST,
    LISTENER_DELETED,
    CONNECTION_DELETED,
    CONFIGURATION_CHANGED,
    DISK_HUNG,
    PROCESS_STOPPED,
    PROCESS_KILLED;

    /** Returns what repairs it. */
    Runnable inflict(Site site, Random random) {
        return switch (this) {
            case DEVICE_REMOVED -> {
                site.wire.target().removeDevice();
                yield site.wire.target()::addDevice;
            }
            case WIRE_CUT -> {
                site.wire.cut();
                yield site.wire::mend;
            }
            case ADDRESS_REMOVED -> {
                site.wire.removeTargetAddress();
                yield site.wire::addTargetAddress;
            }
            case CARRIER_LOST -> {
                site.lab.guest().run("ip link set %s carrier off", site.roce.netdev());
                yield () -> site.lab.guest().run("ip link set %s carrier on", site.roce.netdev());
            }
            case LISTENER_DELETED -> {
                JsonNode listener =
                        oneOf(site.api.get("/listeners").valueStream().toList(), random);
                String path = "/listeners/" + listener.get("name").asText();
                site.api.delete(path);
                yield () -> site.api.put(path, listener);
            }
            case CONNECTION_DELETED -> {
                String subsystem = oneOf(site.subsystems, random);
                site.api
                        .get("/connections")
                        .valueStream()
                        .filter(connection -> subsystem.endsWith(
                                connection.path("subsystemNqn").asText()))
                        .forEach(connection -> site.api.delete(
                                "/connections/" + connection.path("id").asText()));
                yield () -> {};
            }
            case CONFIGURATION_CHANGED -> reconfigure(site, oneOf(site.subsystems, random));
            case DISK_HUNG -> {
                Mapping disk = oneOf(List.of(site.device, site.underFile), random);
                disk.suspend();
                yield disk::resume;
            }
            case PROCESS_STOPPED -> {
                site.lab.service().pause();
                yield site.lab.service()::resume;
            }
            case PROCESS_KILLED -> {
                site.lab.service().kill();
                yield site.lab.service()::start;
            }
        };
    }

    /** Adds a namespace and a host to a busy subsystem, grows the namespace, and puts the whole configuration again. */
    private static Runnable reconfigure(Site site, String subsystem) {
        String namespace = subsystem + "/namespaces/2";
        String visitor = subsystem + "/hosts/nqn.2026-01.io.nvmeof:visitor";
        site.api.put(namespace, Map.of("backend", Backend.newFile("extra", "1MiB")));
        site.api.put(visitor, Map.of());
        site.api.put(namespace, Map.of("backend", Backend.newFile("extra", "2MiB")));
        site.api.put("/config", site.api.get("/config"));
        return () -> {
            site.api.delete(visitor);
            site.api.delete(namespace + "?purge=true");
        };
    }

    static <T> T oneOf(List<T> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }
}
