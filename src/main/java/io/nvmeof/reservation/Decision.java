package io.nvmeof.reservation;

import io.nvmeof.nvme.Status;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/**
 * What a reservation command comes to.
 *
 * @param state the state from now on, which is the old one if the command fails
 * @param preempted the hosts whose commands a Preempt and Abort takes back
 */
public record Decision(int status, ReservationState state, Map<UUID, Notification> notifications, Set<UUID> preempted) {

    public static Decision to(ReservationState state) {
        return new Decision(Status.SUCCESS, state, Map.of(), Set.of());
    }

    Decision notifying(Set<UUID> hosts, Notification notification) {
        var more = new HashMap<>(notifications);
        hosts.forEach(host -> more.put(host, notification));
        return new Decision(status, state, more, preempted);
    }

    Decision preempting(Set<UUID> hosts) {
        return new Decision(status, state, notifications, hosts);
    }

    public Decision withPersistence(boolean persist) {
        return status == Status.SUCCESS
                ? new Decision(status, state.withPersistence(persist), notifications, preempted)
                : this;
    }
}
