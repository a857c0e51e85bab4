package io.nvmeof.config.nvmet;

import static io.nvmeof.config.field.ConfigException.invalid;
import static io.nvmeof.config.field.ConfigException.quote;

import io.nvmeof.config.HostConfig;
import io.nvmeof.config.HostKeys;
import io.nvmeof.config.ObjectKey;
import io.nvmeof.config.edit.Draft;
import io.nvmeof.config.field.Fields;
import io.nvmeof.config.spec.HostSpec;
import io.nvmeof.config.spec.KeySpec;
import io.nvmeof.nvme.DhchapGroup;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The {@code hosts} of a file of nvmetcli, with their keys. */
final class NvmetHosts {
    private final Draft draft;
    private final NvmetBackend.Probe probe;
    private final Map<String, HostSpec> hosts = new HashMap<>();
    private final Set<String> savedWithKeyFields = new HashSet<>();
    private boolean warnedOfKeys;

    NvmetHosts(Draft draft, NvmetBackend.Probe probe, List<NvmetNode> nodes) {
        this.probe = probe;
        this.draft = draft;
        nodes.forEach(this::read);
    }

    private void read(NvmetNode host) {
        String nqn = host.requiredText("nqn");
        NvmetNode dhchap = host.group("dhchap");
        KeySpec key = key(dhchap, "key");
        KeySpec controllerKey = key(dhchap, "ctrl_key");
        if (key == null && controllerKey != null) {
            draft.warn("host " + quote(nqn)
                    + " has only a controller key, which nvmet never used; it is not carried over");
        }
        String hash = Fields.label(HostConfig.hash(dhchap.pathOf("hash"), dhchap.word("hash", "sha256")));
        DhchapGroup group = HostConfig.group(dhchap.pathOf("dhgroup"), dhchap.word("dhgroup", "null"));
        // The null group is nvmet's default, and no rule: it too takes another group if the host offers only that.
        HostSpec spec = key == null
                ? HostSpec.of(nqn)
                : new HostSpec(
                        nqn,
                        key,
                        controllerKey,
                        null,
                        null,
                        hash,
                        group == DhchapGroup.NULL ? null : Fields.label(group));
        host.unread().findFirst().ifPresent(field -> {
            throw invalid(field, "is not known and may be an access rule; remove it to import the host without it");
        });
        if (hosts.put(nqn, spec) != null) {
            throw invalid(host.pathOf("nqn"), quote(nqn) + " is in the list twice");
        }
        if (dhchap.has("key")) {
            savedWithKeyFields.add(nqn);
        }
    }

    private static @Nullable KeySpec key(NvmetNode dhchap, String field) {
        String text = dhchap.text(field);
        return text == null ? null : new KeySpec(HostKeys.checked(dhchap.pathOf(field), text));
    }

    /** The allow-list of one subsystem. A key that the file does not have stays as it is here. */
    List<HostSpec> allowedBy(String subsystemNqn, NvmetNode subsystem) {
        List<String> allowed = subsystem.texts("allowed_hosts");
        if (!allowed.isEmpty() && subsystem.group("attr").flag("allow_any_host")) {
            throw invalid(
                    subsystem.pathOf("allowed_hosts"),
                    "nvmet does not take a list of hosts beside allow_any_host; remove one of the two");
        }
        if (!warnedOfKeys && !savedWithKeyFields.containsAll(allowed)) {
            warnedOfKeys = true;
            draft.warn("older nvmetcli saves no authentication keys: any that nvmet had for these hosts are not in"
                    + " force here and must be set again");
        }
        return allowed.stream().distinct().map(nqn -> spec(subsystemNqn, nqn)).toList();
    }

    private HostSpec spec(String subsystemNqn, String nqn) {
        HostSpec stated = hosts.getOrDefault(nqn, HostSpec.of(nqn));
        HostConfig old = draft.before().host(subsystemNqn, nqn);
        if (stated.dhchapKey() == null && (old == null || !old.authRequired()) && probe.hasKey(nqn)) {
            throw invalid(
                    "hosts",
                    "nvmet asks " + quote(nqn) + " for a key that the file lacks, so it would get in with none; add"
                            + " \"dhchap\": {\"key\": ...} beside its nqn");
        }
        if (old == null) {
            return stated;
        }
        if (stated.dhchapKey() == null) {
            return old.spec();
        }
        if (old.file() == null) {
            // A rotation's overlap would let in a key that the file does not state.
            draft.delete(ObjectKey.ofHost(subsystemNqn, nqn));
        }
        return new HostSpec(
                nqn,
                stated.dhchapKey(),
                stated.dhchapControllerKey(),
                null,
                old.keyOverlapSeconds(),
                stated.dhchapHash(),
                stated.dhchapGroup());
    }
}
