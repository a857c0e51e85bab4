package io.nvmeof.config.nvmet;

import static io.nvmeof.config.field.ConfigException.conflict;
import static io.nvmeof.config.field.ConfigException.invalid;
import static io.nvmeof.config.field.ConfigException.quote;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.nvmeof.config.ListenerConfig;
import io.nvmeof.config.NamespaceConfig;
import io.nvmeof.config.PortIds;
import io.nvmeof.config.edit.Draft;
import io.nvmeof.config.field.DiscoveryScope;
import io.nvmeof.config.field.Fields;
import io.nvmeof.config.field.Limits;
import io.nvmeof.config.spec.ListenerSpec;
import io.nvmeof.config.spec.ReferralSpec;
import io.nvmeof.nvme.AnaState;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;

/** The {@code ports} of a file of nvmetcli, which become listeners and referrals. */
final class NvmetPorts {
    private static final List<String> TRANSPORTS = List.of("rdma", "tcp", "fc", "loop", "pci");
    private static final List<String> FAMILIES = List.of("ipv4", "ipv6", "ib", "fc", "loop", "pci", "pcie");

    private final Draft draft;
    private final boolean merge;
    private final Map<String, ListenerConfig> listeners = new LinkedHashMap<>();

    /** The state that nvmet gave each group, by listener. */
    private final Map<String, Map<Integer, AnaState>> anaStates = new HashMap<>();

    private final Map<String, Set<String>> listenersBySubsystem = new LinkedHashMap<>();
    private final Map<String, Integer> portIds = new HashMap<>();
    private final NvmetReferrals referrals;

    NvmetPorts(Draft draft, boolean merge, List<NvmetNode> ports) {
        this.draft = draft;
        this.merge = merge;
        referrals = new NvmetReferrals(draft, merge);
        ports.forEach(this::readPort);
    }

    private void readPort(NvmetNode port) {
        NvmetNode address = port.group("addr");
        int id = Fields.required(port.pathOf("portid"), port.integer("portid"));
        if (!isCarriedOver("port " + id, address)) {
            port.ignoreAll();
            return;
        }
        String secureChannel = oneOf(address, "treq", "not specified", List.of("required", "not required"));
        // With TLS, only a port that says so lets a host in without.
        if (secureChannel.equals("required") || (usesTls(address) && !secureChannel.equals("not required"))) {
            throw invalid(address.pathOf("treq"), "port " + id + " requires a secure channel, which this target lacks");
        }
        if (usesTls(address)) {
            draft.warn("port " + id + " offers TLS, which this target lacks; hosts that use it must connect without");
        }
        port.group("param").ignore("inline_data_size", "max_queue_size");
        if (port.group("param").flag("pi_enable")) {
            draft.warn(port.pathOf("param.pi_enable") + " is set, but protection information is not carried over");
        }
        String name = addListener(id, address);
        if (portIds.containsValue(PortIds.checked(port.pathOf("portid"), id))) {
            throw invalid(port.pathOf("portid"), id + " is in the list twice");
        }
        portIds.put(name, id);
        anaStates.put(name, readAnaStates(port));
        port.objects("referrals").forEach(referral -> readReferral(id, name, referral));
        List<String> subsystems = port.texts("subsystems");
        for (String nqn : subsystems) {
            listenersBySubsystem.computeIfAbsent(nqn, _ -> new TreeSet<>()).add(name);
        }
        if (!draft.before().subsystems().keySet().containsAll(subsystems)) {
            warnOfEarlyListeners(id, requireNonNull(listeners.get(name)));
        }
    }

    /** Linux retries an address where nothing listens, but deletes its disks once told that there is no such subsystem. */
    private void warnOfEarlyListeners(int id, ListenerConfig port) {
        for (ListenerConfig early : draft.before().listeners().values()) {
            if (early.port() == port.port() && early.sharesAddressWith(port)) {
                draft.warn(("listener %s covers the address of port %d, and a host that it refuses before the import"
                                + " removes its disks; if nvmet still serves there, delete the listener before you stop nvmet")
                        .formatted(quote(early.name()), id));
            }
        }
    }

    private boolean isCarriedOver(String what, NvmetNode address) {
        String transport = oneOf(address, "trtype", "none", TRANSPORTS);
        String family = oneOf(address, "adrfam", "ipv4", FAMILIES);
        address.ignore("tsas", "portid");
        if ((transport.equals("rdma") || transport.equals("tcp"))
                && family.startsWith("ipv")
                && address.text("traddr") != null) {
            return true;
        }
        draft.warn("%s (%s, %s) is not carried over: only RDMA and TCP with an IP address are"
                .formatted(what, transport, family));
        return false;
    }

    private static boolean usesTls(NvmetNode address) {
        return address.word("tsas", "none").startsWith("tls");
    }

    /** A mistyped word must not pass for another transport, whose port would be left behind. */
    private static String oneOf(NvmetNode address, String field, String fallback, List<String> known) {
        String word = address.word(field, fallback);
        if (!word.equals(fallback) && !known.contains(word)) {
            throw invalid(address.pathOf(field), "must be one of " + String.join(", ", known) + "; not " + quote(word));
        }
        return word;
    }

    /** Takes over a listener that already has the address, so that its connections stay. */
    private String addListener(int id, NvmetNode address) {
        checkRoom(listeners, Limits.LISTENERS, "ports");
        var spec = new ListenerSpec(
                null,
                address.word("trtype", "rdma"),
                address.text("traddr"),
                address.integer("trsvcid"),
                null,
                null,
                null,
                null,
                null,
                null);
        String name = freeName("port-" + id, draft.listeners(), listeners);
        ListenerConfig wanted = address.check(() -> ListenerConfig.from(name, spec, null, null));
        ListenerConfig listener = draft.listeners().values().stream()
                .filter(wanted::hasEndpointOf)
                .findAny()
                .orElse(wanted);
        if (listeners.put(listener.name(), listener) != null) {
            throw invalid(address.path(), "is that of an earlier port too");
        }
        return listener.name();
    }

    private Map<Integer, AnaState> readAnaStates(NvmetNode port) {
        Map<Integer, AnaState> states = new HashMap<>();
        for (NvmetNode group : port.objects("ana_groups")) {
            String field = group.pathOf("ana.state");
            int id = Fields.required(group.pathOf("grpid"), group.integer("grpid"));
            String state = group.group("ana").word("state", "optimized");
            if (state.equals("persistent-loss") || state.equals("change")) {
                draft.warn(field + " is " + state + ", and becomes inaccessible");
                state = Fields.label(AnaState.INACCESSIBLE);
            }
            if (states.put(
                            Fields.inRange(group.pathOf("grpid"), id, 1, Limits.ANA_GROUPS),
                            Fields.choice(field, state, AnaState.class))
                    != null) {
                throw invalid(group.pathOf("grpid"), id + " is in the list twice");
            }
        }
        return states;
    }

    private void readReferral(int portId, String listener, NvmetNode referral) {
        String stated = referral.word("name", "");
        String what = "referral " + quote(stated) + " of port " + portId;
        NvmetNode address = referral.group("addr");
        if (!referral.flag("enable")) {
            draft.warn(what + " is disabled, so it is not carried over");
        } else if (isCarriedOver(what, address)) {
            address.ignore("treq");
            referrals.add(stated, address, listener);
            return;
        }
        referral.ignoreAll();
    }

    static void checkRoom(Map<?, ?> objects, int limit, String what) {
        if (objects.size() > limit) {
            throw conflict("the file has more than " + limit + " " + what + ", which is the limit");
        }
    }

    static String freeName(String wanted, Map<String, ?> existing, Map<String, ?> imported) {
        String name = wanted;
        for (int n = 2; existing.containsKey(name) || imported.containsKey(name); n++) {
            name = wanted + "-" + n;
        }
        return name;
    }

    /** The names of the listeners that serve a subsystem. Ask once for each. */
    List<String> claim(String nqn) {
        return List.copyOf(requireNonNullElse(listenersBySubsystem.remove(nqn), Set.of()));
    }

    /** The subsystems that a port names and nobody claimed. */
    Set<String> unclaimed() {
        return listenersBySubsystem.keySet();
    }

    /** A group that a port does not list is inaccessible in nvmet, but for the first. Here it would be optimized. */
    void serveGroup(List<String> names, int group) {
        AnaState unlisted = group == NamespaceConfig.DEFAULT_ANA_GROUP ? AnaState.OPTIMIZED : AnaState.INACCESSIBLE;
        names.forEach(name -> requireNonNull(anaStates.get(name)).putIfAbsent(group, unlisted));
    }

    List<ListenerSpec> listeners() {
        return listeners.values().stream()
                .map(this::withDiscovery)
                .map(this::withStates)
                .toList();
    }

    /** nvmet tells a host only of the port through which it asks. */
    private ListenerConfig withDiscovery(ListenerConfig listener) {
        int id = requireNonNull(portIds.get(listener.name()));
        if (listener.file() != null) {
            if (listener.portId() != id || listener.discovery() != DiscoveryScope.OWN) {
                draft.warn(
                        "listener %s stays as %s defines it; for nvmet's discovery log, give it portId: %d and discovery: own there"
                                .formatted(quote(listener.name()), listener.file(), id));
            }
            return listener;
        }
        for (ListenerConfig other : draft.listeners().values()) {
            boolean keepsItsId = other.file() != null || (merge && !listeners.containsKey(other.name()));
            if (keepsItsId && other.portId() == id) {
                draft.warn(
                        "port %d gets another id, because listener %s has that one; a host that follows discovery may replace its path"
                                .formatted(id, quote(other.name())));
                return listener.withDiscovery(spareId(listener), DiscoveryScope.OWN);
            }
        }
        return listener.withDiscovery(id, DiscoveryScope.OWN);
    }

    private int spareId(ListenerConfig listener) {
        Set<Integer> taken = new HashSet<>(portIds.values());
        draft.listeners().values().stream()
                .filter(other -> !other.name().equals(listener.name()))
                .forEach(other -> taken.add(other.portId()));
        return PortIds.firstFree(PortIds.derivedFrom(listener.transport(), listener.address(), listener.port()), taken);
    }

    private ListenerSpec withStates(ListenerConfig listener) {
        boolean inFile = listener.file() != null;
        SortedMap<Integer, AnaState> states = new TreeMap<>(merge || inFile ? listener.anaStates() : Map.of());
        requireNonNull(anaStates.get(listener.name())).forEach((group, state) -> {
            // A listener of a configuration file cannot change, not even to spell out a default.
            if (!inFile || state != states.getOrDefault(group, AnaState.OPTIMIZED)) {
                states.put(group, state);
            }
        });
        return listener.withAnaStates(states).spec();
    }

    List<ReferralSpec> referrals() {
        return referrals.specs();
    }
}
