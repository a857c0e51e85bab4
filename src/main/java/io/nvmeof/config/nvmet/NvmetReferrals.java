package io.nvmeof.config.nvmet;

import static io.nvmeof.config.field.ConfigException.quote;
import static java.util.Objects.requireNonNull;

import io.nvmeof.config.ReferralConfig;
import io.nvmeof.config.edit.Draft;
import io.nvmeof.config.field.Fields;
import io.nvmeof.config.field.Limits;
import io.nvmeof.config.spec.ReferralSpec;
import io.nvmeof.nvme.TransportType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** The referrals of nvmet's ports. Those that hosts cannot tell apart become one, on the listeners of all their ports. */
final class NvmetReferrals {
    private record Entry(TransportType transport, String address, int port, int portId) {}

    private final Draft draft;
    private final boolean merge;
    private final Map<Entry, ReferralConfig> byEntry = new LinkedHashMap<>();
    private final Map<String, Set<String>> listenersByName = new LinkedHashMap<>();

    NvmetReferrals(Draft draft, boolean merge) {
        this.draft = draft;
        this.merge = merge;
    }

    void add(String statedName, NvmetNode address, String listener) {
        NvmetPorts.checkRoom(byEntry, Limits.REFERRALS, "referrals");
        Integer portId = address.integer("portid");
        var spec = new ReferralSpec(
                null,
                address.word("trtype", "rdma"),
                address.text("traddr"),
                address.integer("trsvcid"),
                portId == null ? 0 : portId,
                null);
        String name = NvmetPorts.freeName(
                Fields.isName(statedName + "-000") ? statedName : "referral", draft.referrals(), listenersByName);
        ReferralConfig wanted = address.check(() -> ReferralConfig.from(name, spec, null, null));
        ReferralConfig referral = byEntry.computeIfAbsent(
                new Entry(wanted.transport(), wanted.address(), wanted.port(), wanted.portId()),
                _ -> existingOr(wanted));
        listenersByName.computeIfAbsent(referral.name(), _ -> new TreeSet<>()).add(listener);
    }

    private ReferralConfig existingOr(ReferralConfig wanted) {
        return draft.referrals().values().stream()
                .filter(old -> old.transport() == wanted.transport()
                        && old.address().equals(wanted.address())
                        && old.port() == wanted.port())
                .filter(old -> !listenersByName.containsKey(old.name()))
                .findFirst()
                .orElse(wanted);
    }

    List<ReferralSpec> specs() {
        return byEntry.entrySet().stream()
                .map(entry -> spec(entry.getValue(), entry.getKey().portId()))
                .toList();
    }

    private ReferralSpec spec(ReferralConfig referral, int portId) {
        Set<String> listeners = new TreeSet<>(requireNonNull(listenersByName.get(referral.name())));
        List<String> had = referral.listeners();
        if (referral.file() != null) {
            if (referral.portId() != portId || had == null || !Set.copyOf(had).equals(listeners)) {
                draft.warn("referral %s stays as %s defines it; nvmet's had portId %d and listeners %s"
                        .formatted(quote(referral.name()), referral.file(), portId, listeners));
            }
            return referral.spec();
        }
        boolean kept = merge && draft.referrals().containsKey(referral.name());
        if (kept && had != null) {
            listeners.addAll(had);
        }
        return new ReferralSpec(
                referral.name(),
                Fields.label(referral.transport()),
                referral.address(),
                referral.port(),
                portId,
                kept && had == null ? null : List.copyOf(listeners));
    }
}
