package io.nvmeof.config.edit;

import io.nvmeof.config.Configuration;
import io.nvmeof.config.HostProfile;
import io.nvmeof.config.SubsystemConfig;
import java.time.Instant;

/** Replaced keys whose overlap has ended. They are erased, since a clock that is set back would revive them. */
public final class ExpiredKeys {
    private ExpiredKeys() {}

    public static boolean areIn(Configuration config, Instant now) {
        return config.subsystems().values().stream().anyMatch(subsystem -> areIn(subsystem, now))
                || config.policies().hosts().values().stream()
                        .anyMatch(host -> host.access().keys().hasExpired(now))
                || config.memos().stream()
                        .anyMatch(memo ->
                                memo.host() != null && memo.host().keys().hasExpired(now));
    }

    private static boolean areIn(SubsystemConfig subsystem, Instant now) {
        return subsystem.hosts().values().stream().anyMatch(host -> host.keys().hasExpired(now));
    }

    public static void erase(Draft draft) {
        draft.before().subsystems().forEach((nqn, subsystem) -> {
            if (areIn(subsystem, draft.now)) {
                draft.editMembers(nqn, (_, hosts) -> hosts.replaceAll((_, host) -> host.withoutExpiredKeys(draft.now)));
            }
        });
        for (HostProfile host : draft.policies.hosts().values()) {
            draft.policies = draft.policies.with(host.withAccess(host.access().withoutExpiredKeys(draft.now)));
        }
        draft.memos.eraseExpiredKeys(draft.now);
    }
}
