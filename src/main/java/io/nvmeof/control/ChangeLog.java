package io.nvmeof.control;

import io.nvmeof.config.edit.Changes;
import io.nvmeof.config.edit.Proposal;
import io.nvmeof.config.field.Fields;
import io.nvmeof.drive.ChangeOption;
import io.nvmeof.events.Event;
import io.nvmeof.events.EventSink;
import io.nvmeof.events.EventType;
import io.nvmeof.events.LogText;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Gatherers;
import java.util.stream.Stream;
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

    /** With one for each namespace that is reopened or adopted. */
    static List<Changes.Difference> differencesOf(Proposal change, Set<ChangeOption> options) {
        List<Changes.Difference> differences = new ArrayList<>(Changes.differences(change.before(), change.after()));
        ChangeOption.renewalIn(options)
                .ifPresent(renewal -> change.mentions()
                        .named()
                        .forEach(key -> differences.add(new Changes.Difference(
                                new Changes.Change(
                                        Fields.label(renewal),
                                        "namespace",
                                        key.nqn(),
                                        Integer.toString(key.nsid()),
                                        null),
                                null,
                                null))));
        return differences;
    }

    /** The options that bear on data, as a request states them. */
    static List<String> wordsFor(Set<ChangeOption> options) {
        return options.stream()
                .flatMap(option -> switch (option) {
                    case PURGE, PURGE_ADOPTED -> Stream.of("purge");
                    case KEEP_IMAGE -> Stream.of("purge=false");
                    case FORCE -> Stream.of("force");
                    default -> Stream.<String>empty();
                })
                .sorted()
                .toList();
    }

    void announce(List<Changes.Difference> differences) {
        List<Changes.Change> changes =
                differences.stream().map(Changes.Difference::change).toList();
        List<Changes.Change> deletions =
                changes.stream().filter(ChangeLog::isDeletion).toList();
        deletions.stream().limit(DELETIONS_AS_EVENTS).forEach(deletion -> emit(deletion, 0));
        deletions.stream()
                .skip(DELETIONS_AS_EVENTS)
                .map(deletion -> deletion.kind() + " " + deletion.subject())
                .gather(Gatherers.windowFixed(NAMES_IN_A_LINE))
                .forEach(names -> LOG.info(LogText.escape("Also deleted: " + String.join(", ", names))));
        List<Changes.Change> edits = changes.stream().filter(ChangeLog::isEdit).toList();
        if (!edits.isEmpty()) {
            emit(edits.getFirst(), edits.size() - 1);
        }
        changes.stream()
                .filter(change -> !isEdit(change) && !isDeletion(change))
                .forEach(renewal -> emit(renewal, 0));
    }

    private static boolean isEdit(Changes.Change change) {
        return change.action().equals("create") || change.action().equals("update");
    }

    private static boolean isDeletion(Changes.Change change) {
        return change.action().equals("delete");
    }

    private void emit(Changes.Change change, int more) {
        String text = change.action() + " " + change.kind() + (more == 0 ? "" : ", and " + more + " more");
        events.emit(new Event(EventType.CONFIG_CHANGED, change.subject(), text));
    }
}
