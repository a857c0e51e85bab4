package io.nvmeof.audit;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.nvmeof.config.edit.Changes;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.field.IoErrors;
import io.nvmeof.config.format.Documents;
import io.nvmeof.config.store.StateFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Every change, with who made it. An entry is durable before its change is made, so none is ever missing, and a change
 * that cannot be recorded is refused. Any thread.
 */
public final class AuditLog {
    public static final long MOST_BYTES = 64 << 20;

    /** A longer value, such as a list of thousands of hosts, is recorded by its length. */
    private static final int VALUE_BYTES = 4096;

    /** Of one change. Its further entries have no values, so that it does not push out all that came before. */
    private static final int ENTRIES_WITH_VALUES = 2000;

    private static final long UNKNOWN = -1;

    private final AuditFiles files;
    private final ReentrantLock lock = new ReentrantLock(true);

    /** Entries beyond it are those of a change that may yet fail. It is read at its first use, and not in the start. */
    private volatile long lastId = UNKNOWN;

    /** The highest id that was ever written. One that was taken back is not used again, since it may have stayed. */
    private long writtenId;

    public AuditLog(StateFolder state, long mostBytes) {
        files = new AuditFiles(state, mostBytes);
    }

    /** Records a change of the configuration, and then has it stored. If that throws, the entries are taken back. */
    public void record(Actor actor, List<Changes.Difference> differences, List<String> options, Runnable store) {
        if (differences.isEmpty()) {
            store.run();
            return;
        }
        lock.lock();
        try {
            AuditFiles.Mark mark = append(actor, differences, options);
            try {
                store.run();
            } catch (RuntimeException | Error e) {
                files.takeBack(mark);
                throw e;
            }
            lastId = writtenId;
        } finally {
            lock.unlock();
        }
    }

    /** Records what is about to be done, and is no change of the configuration. */
    public void record(Actor actor, Changes.Change deed) {
        record(actor, List.of(new Changes.Difference(deed, null, null)), List.of(), () -> {});
    }

    private AuditFiles.Mark append(Actor actor, List<Changes.Difference> differences, List<String> options) {
        try {
            findLastId();
            long firstId = writtenId + 1;
            writtenId += differences.size();
            String time = Instant.now().truncatedTo(ChronoUnit.MILLIS).toString();
            return files.append(
                    firstId,
                    IntStream.range(0, differences.size())
                            .mapToObj(index -> {
                                Changes.Difference difference = differences.get(index);
                                Changes.Change change =
                                        index < ENTRIES_WITH_VALUES ? difference.withValues() : difference.change();
                                String name = actor.equals(Actor.FILES)
                                        ? difference.file().orElse(actor.name())
                                        : actor.name();
                                return new AuditEntry(
                                        firstId + index,
                                        time,
                                        name,
                                        actor.address(),
                                        change.action(),
                                        change.kind(),
                                        change.subject(),
                                        options.isEmpty() ? null : options,
                                        shortened(change.before()),
                                        shortened(change.after()));
                            })
                            .iterator());
        } catch (IOException e) {
            throw ConfigException.notStored(
                    "cannot store the audit log, so nothing was changed: " + IoErrors.reason(e));
        }
    }

    private static @Nullable ObjectNode shortened(@Nullable ObjectNode values) {
        if (values != null) {
            for (Map.Entry<String, JsonNode> field : values.properties()) {
                int bytes = Documents.bytes(field.getValue()).length;
                if (bytes > VALUE_BYTES) {
                    field.setValue(new TextNode("(" + bytes + " bytes)"));
                }
            }
        }
        return values;
    }

    private void findLastId() throws IOException {
        if (lastId != UNKNOWN) {
            return;
        }
        lock.lock();
        try {
            List<Path> all = files.list();
            if (lastId == UNKNOWN && !all.isEmpty()) {
                writtenId = AuditFiles.firstIdIn(all.getLast()) - 1;
                AuditFiles.read(all.getLast(), entry -> writtenId = Math.max(writtenId, entry.id()));
            }
            lastId = writtenId;
        } finally {
            lock.unlock();
        }
    }

    /** Oldest first. */
    public List<AuditEntry> find(AuditQuery query) {
        try {
            findLastId();
            long newest = lastId;
            Predicate<AuditEntry> wanted = entry -> entry.id() <= newest && query.matches(entry);
            return query.after() == null
                    ? newest(wanted, query.limit())
                    : following(query.after(), wanted, query.limit());
        } catch (IOException e) {
            throw ConfigException.unavailable("cannot read the audit log: " + IoErrors.reason(e));
        }
    }

    private List<AuditEntry> newest(Predicate<AuditEntry> wanted, int limit) throws IOException {
        List<AuditEntry> found = new ArrayList<>();
        for (Iterator<Path> each = files.list().reversed().iterator(); each.hasNext() && found.size() < limit; ) {
            ArrayDeque<AuditEntry> last = new ArrayDeque<>();
            AuditFiles.read(each.next(), entry -> {
                if (wanted.test(entry) && last.add(entry) && last.size() + found.size() > limit) {
                    last.remove();
                }
            });
            found.addAll(0, last);
        }
        return found;
    }

    private List<AuditEntry> following(long after, Predicate<AuditEntry> wanted, int limit) throws IOException {
        List<AuditEntry> found = new ArrayList<>();
        List<Path> all = files.list();
        for (int i = 0; i < all.size() && found.size() < limit; i++) {
            if (i + 1 == all.size() || AuditFiles.firstIdIn(all.get(i + 1)) > after) {
                AuditFiles.read(all.get(i), entry -> {
                    if (found.size() < limit && wanted.test(entry)) {
                        found.add(entry);
                    }
                });
            }
        }
        return found;
    }
}
