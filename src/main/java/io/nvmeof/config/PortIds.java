package io.nvmeof.config;

import static io.nvmeof.config.field.ConfigException.conflict;
import static io.nvmeof.config.field.ConfigException.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.nvmeof.config.field.DiscoveryScope;
import io.nvmeof.config.field.Fields;
import io.nvmeof.nvme.TransportType;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The port ids of the discovery log. SPDK's host deletes a path whose entry has changed in any way, so an id changes
 * only when an operator states another.
 */
public final class PortIds {
    /** Of a new listener in a draft, until all the ids that are stated are known. */
    static final int UNASSIGNED = -1;

    private static final int MAX = 65_535;

    /** The numbers below are left to people, and to the ports that they import. */
    private static final int FIRST_DERIVED = 10_000;

    private PortIds() {}

    static int statedOr(@Nullable Integer stated, int otherwise) {
        return stated == null ? otherwise : checked("portId", stated);
    }

    public static int checked(String field, int id) {
        return Fields.inRange(field, id, 0, MAX);
    }

    /** An address that is deleted and comes back gets the same id, and the nodes of one subsystem get different ones. */
    public static int derivedFrom(TransportType transport, String address, int port) {
        CRC32C crc = new CRC32C();
        crc.update((address + " " + port + (transport == TransportType.RDMA ? "" : " " + transport)).getBytes(UTF_8));
        return FIRST_DERIVED + (int) (crc.getValue() % (MAX - FIRST_DERIVED + 1));
    }

    /** Gives each new listener a free id, and refuses two listeners with one id. */
    public static void assign(Map<String, ListenerConfig> before, SortedMap<String, ListenerConfig> listeners) {
        Map<Integer, String> taken = new HashMap<>();
        listeners.forEach((name, listener) -> {
            String other = listener.portId() == UNASSIGNED ? null : taken.put(listener.portId(), name);
            if (other != null) {
                throw conflict("listeners %s and %s cannot both have portId %d"
                        .formatted(quote(other), quote(name), listener.portId()));
            }
        });
        listeners.replaceAll((name, listener) -> {
            if (listener.portId() != UNASSIGNED) {
                return listener;
            }
            int id = firstFree(preferred(listener, before), taken.keySet());
            taken.put(id, name);
            return listener.withDiscovery(id, listener.discovery());
        });
    }

    public static int firstFree(int preferred, Set<Integer> taken) {
        int id = preferred;
        while (taken.contains(id)) {
            id = id < FIRST_DERIVED || id == MAX ? FIRST_DERIVED : id + 1;
        }
        return id;
    }

    /** To a host, a listener that only got another name is the same path. */
    private static int preferred(ListenerConfig listener, Map<String, ListenerConfig> before) {
        return before.values().stream()
                .filter(listener::hasEndpointOf)
                .map(ListenerConfig::portId)
                .findAny()
                .orElseGet(() -> derivedFrom(listener.transport(), listener.address(), listener.port()));
    }

    /** Version 1 stored no ids. Its hosts saw the listeners, and then the referrals, counted in the order of their names. */
    public static Configuration ofVersion1(Configuration stored) {
        SortedMap<String, ListenerConfig> listeners = new TreeMap<>();
        for (ListenerConfig listener : stored.listeners().values()) {
            listeners.put(listener.name(), listener.withDiscovery(listeners.size() + 1, DiscoveryScope.ALL));
        }
        SortedMap<String, ReferralConfig> referrals = new TreeMap<>();
        for (ReferralConfig referral : stored.referrals().values()) {
            referrals.put(referral.name(), referral.withPortId(listeners.size() + referrals.size() + 1));
        }
        return new Configuration(
                listeners, referrals, stored.pools(), stored.subsystems(), stored.policies(), stored.memos());
    }
}
