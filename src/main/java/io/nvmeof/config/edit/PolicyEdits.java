package io.nvmeof.config.edit;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nvmeof.config.HostConfig;
import io.nvmeof.config.HostProfile;
import io.nvmeof.config.Memo;
import io.nvmeof.config.ObjectKey;
import io.nvmeof.config.SubsystemConfig;
import io.nvmeof.config.TokenConfig;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.spec.HostProfileSpec;
import io.nvmeof.config.spec.TokenSpec;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The edits of a {@link Draft} to hosts' profiles, to tokens and to the drain. */
public record PolicyEdits(Draft draft) {
    void putHost(String hostNqn, HostProfileSpec spec, @Nullable String file) {
        HostProfile old = draft.policies.hosts().get(hostNqn);
        if (old == null) {
            Nqns.checkNew("hostNqn", hostNqn);
        }
        HostProfile host = HostProfile.from(hostNqn, spec, old, draft.now, file);
        ObjectKey key = ObjectKey.ofHostProfile(hostNqn);
        if (file == null && old != null && old.file() != null && spec.suspended() != null) {
            old = suspendOverItsFile(key, old, spec.suspended());
        }
        if (old != null && old.suspended() && spec.suspended() == null) {
            draft.warn(key + " is no longer suspended");
        }
        draft.policies = draft.policies.with(Draft.admitted(old, host, key));
    }

    /** A noisy host cannot wait for a file to be edited. It lasts over reloads, as any field does that the file has never stated. */
    private HostProfile suspendOverItsFile(ObjectKey key, HostProfile host, boolean suspended) {
        if (host.suspended() != suspended) {
            Memo memo = draft.memos.of(key);
            ObjectNode inherited = memo.inherited() == null
                    ? JsonNodeFactory.instance.objectNode()
                    : memo.inherited().deepCopy();
            draft.memos.put(
                    memo.withInherited(suspended ? inherited.put("suspended", true) : inherited.without("suspended")));
        }
        return new HostProfile(host.access(), host.groups(), suspended, host.limits(), host.file());
    }

    /** A document with no such list leaves them all as they are, so that one which knows nothing of them lifts no limit. */
    void putHosts(@Nullable List<HostProfileSpec> specs, boolean exclusive) {
        Set<String> listed = Draft.forEach(
                "hosts", specs, "hostNqn", HostProfileSpec::hostNqn, (hostNqn, spec) -> putHost(hostNqn, spec, null));
        if (exclusive && specs != null) {
            draft.policies.hosts().values().stream()
                    .filter(host -> host.file() == null && !listed.contains(host.hostNqn()))
                    .forEach(this::leaveOut);
        }
    }

    /** Its key stays, or a subsystem that lists it, now or in a moment, would let it in with none. */
    void leaveOut(HostProfile host) {
        if (!host.access().authRequired()) {
            draft.policies = draft.policies.withoutHost(host.hostNqn());
        } else if (!host.equals(host.bare())) {
            draft.policies = draft.policies.with(host.bare());
            draft.warn(
                    ObjectKey.ofHostProfile(host.hostNqn()) + " is left out, but keeps its keys until you DELETE it");
        }
    }

    void deleteHost(ObjectKey key) {
        HostProfile old = draft.policies.hosts().get(key.name());
        Draft.refuseIfOwned(key, old);
        if (old != null && old.access().authRequired()) {
            for (SubsystemConfig subsystem : draft.subsystems.values()) {
                HostConfig entry = subsystem.hosts().get(key.name());
                if (entry != null && !entry.authRequired()) {
                    throw ConfigException.conflict(ObjectKey.ofSubsystem(subsystem.nqn()) + " lists " + key
                            + ", and would let it in with no key; remove it there first, or clear its dhchapKey");
                }
            }
        }
        draft.policies = draft.policies.withoutHost(key.name());
    }

    /** @param secret the token, if there is none of that name yet */
    public void putToken(String name, TokenSpec spec, String secret) {
        draft.policies = draft.policies.with(
                TokenConfig.from(name, spec, draft.policies.tokens().get(name), secret, draft.now));
    }

    public void setDrained(boolean drained) {
        if (drained != draft.policies.isDrained()) {
            draft.policies = draft.policies.drainedSince(drained ? draft.now.getEpochSecond() : null);
        }
    }
}
