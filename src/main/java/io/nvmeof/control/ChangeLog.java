package io.nvmeof.control;

import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.edit.Changes;
import io.nvmeof.config.edit.Proposal;
import io.nvmeof.config.field.Fields;
import io.nvmeof.drive.ChangeOption;
import io.nvmeof.events.Event;
import io.nvmeof.events.EventSink;
import io.nvmeof.events.EventType;
import io.nvmeof.events.LogText;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Gatherers;
import org.jboss.logging.Logger;

/** Tells operators of a change, and names everything that it deleted. */
record ChangeLog(EventSink events) {
    private static final Logger LOG = Logger.getLogger(ChangeLog.class);

    /** More would push everything else out of the history, and be dropped from the log. */
    private static final int DELETIONS_AS_EVENTS = 64;

    private static final int NAMES_IN_A_LINE = 100;

    void announceEmptyStart() {
        String text =
                "the target starts with no stored state; if it had some, stop it and mount or restore NVMEOF_STATE_DIR";
        events.emit(new Event(EventType.CONFIG_WARNING, "state", text));
    }

    void announce(Proposal made, Set<ChangeOption> options) {
        List<Changes.Change> changes = Changes.between(made.before(), made.after());
        List<Changes.Change> deletions =
                changes.stream().filter(ChangeLog::isDeletion).toList();
        deletions.stream().limit(DELETIONS_AS_EVENTS).forEach(deletion -> emit(deletion, 0));
        deletions.stream()
                .skip(DELETIONS_AS_EVENTS)
                .map(deletion -> deletion.kind() + " " + deletion.subject())
                .gather(Gatherers.windowFixed(NAMES_IN_A_LINE))
                .forEach(names -> LOG.info(LogText.escape("Also deleted: " + String.join(", ", names))));
        List<Changes.Change> others =
                changes.stream().filter(change -> !isDeletion(change)).toList();
        if (!others.isEmpty()) {
            emit(others.getFirst(), others.size() - 1);
        }
        Optional<String> renewal = ChangeOption.renewalIn(options).map(Fields::label);
        for (NamespaceKey key : renewal.isPresent() ? made.mentions().named() : Set.<NamespaceKey>of()) {
            emit(new Changes.Change(renewal.get(), "namespace", key.nqn(), Integer.toString(key.nsid()), null), 0);
        }
    }

    private static boolean isDeletion(Changes.Change change) {
        return change.action().equals("delete");
    }

    private void emit(Changes.Change change, int more) {
        String text = change.action() + " " + change.kind() + (more == 0 ? "" : ", and " + more + " more");
        events.emit(new Event(EventType.CONFIG_CHANGED, change.subject(), text));
    }
}
