package io.nvmeof.core;

import io.nvmeof.nvme.Command;
import io.nvmeof.nvme.Notice;
import io.nvmeof.nvme.Opcodes;
import io.nvmeof.nvme.Status;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * A controller's outstanding Asynchronous Event Requests and what it has to tell. An event that was sent is not sent
 * again until the host has read its log page.
 */
public final class AsyncEvents {
    public static final int MAX_REQUESTS = 4;
    public static final int MAX_CHANGED_NAMESPACES = 1024;

    private final ArrayDeque<Request> requests = new ArrayDeque<>();
    private final Set<Notice> pending = new LinkedHashSet<>();
    private final Set<Notice> masked = new HashSet<>();
    private final SortedSet<Integer> changedNamespaces = new TreeSet<>();
    private int enabled;

    public static int supported(Controller controller) {
        return controller.isDiscovery()
                ? Notice.DISCOVERY_LOG_CHANGED.mask()
                : Notice.NAMESPACES_CHANGED.mask() | Notice.ANA_CHANGED.mask();
    }

    public int enabled() {
        return enabled;
    }

    boolean tellsOfNamespaces() {
        return (enabled & Notice.NAMESPACES_CHANGED.mask()) != 0;
    }

    public void enable(int mask) {
        enabled = mask;
        deliver();
    }

    public void submit(Request request) {
        if (requests.size() == MAX_REQUESTS) {
            request.complete(Status.ASYNC_EVENT_LIMIT_EXCEEDED);
        } else {
            requests.add(request);
            deliver();
        }
    }

    /** It is kept also while it is not enabled: Linux reads the ANA log first, and enables events much later. */
    void raise(Notice notice) {
        pending.add(notice);
        deliver();
    }

    private void deliver() {
        for (Iterator<Notice> notices = pending.iterator(); notices.hasNext() && !requests.isEmpty(); ) {
            Notice notice = notices.next();
            if ((enabled & notice.mask()) == notice.mask() && masked.add(notice)) {
                notices.remove();
                requests.remove().succeed(notice.result());
            }
        }
    }

    void namespaceChanged(int id) {
        if (changedNamespaces.size() <= MAX_CHANGED_NAMESPACES) {
            changedNamespaces.add(id);
        }
        raise(Notice.NAMESPACES_CHANGED);
    }

    public List<Integer> changedNamespaces() {
        return changedNamespaces.size() > MAX_CHANGED_NAMESPACES
                ? List.of(Command.ALL_NAMESPACES)
                : List.copyOf(changedNamespaces);
    }

    /**
     * The host has read part of a log page without asking to retain its event. A change that came while the event was
     * masked is reported now, unless the host began to read after it: a long log is read in pieces.
     */
    public void logRead(int logPage, boolean fromItsStart) {
        if (fromItsStart) {
            pending.removeIf(notice -> notice.logPage() == logPage);
        }
        masked.removeIf(notice -> notice.logPage() == logPage);
        if (logPage == Opcodes.Log.CHANGED_NAMESPACES) {
            changedNamespaces.clear();
        }
        deliver();
    }

    public boolean abort(int commandId) {
        Optional<Request> found = requests.stream()
                .filter(request -> request.command().id() == commandId)
                .findFirst();
        found.ifPresent(request -> {
            requests.remove(request);
            request.complete(Status.ABORT_REQUESTED);
        });
        return found.isPresent();
    }

    public void abortAll(int status) {
        while (!requests.isEmpty()) {
            requests.remove().complete(status);
        }
        pending.clear();
        masked.clear();
        enabled = 0;
    }
}
