package io.nvmeof.config.edit;

import io.nvmeof.config.Configuration;
import io.nvmeof.config.Memo;
import io.nvmeof.config.ObjectKey;
import io.nvmeof.config.Owned;
import io.nvmeof.config.SubsystemConfig;
import java.time.Instant;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The {@link Memo}s of a {@link Draft}, oldest first. An object that a document or a list merely leaves out may be back
 * in a moment, so it is remembered. One that is deleted by name is forgotten.
 */
final class Memos {
    private final Configuration before;
    private final SequencedMap<ObjectKey, Memo> memos = new LinkedHashMap<>();
    private final Set<ObjectKey> deleted = new HashSet<>();

    Memos(Configuration before) {
        this.before = before;
        before.memos().forEach(memo -> memos.put(memo.object(), memo));
    }

    Memo of(ObjectKey object) {
        return memos.getOrDefault(object, Memo.blank(object));
    }

    void put(Memo memo) {
        if (memo.saysNothing()) {
            memos.remove(memo.object());
        } else {
            memos.put(memo.object(), memo);
        }
    }

    /** A subsystem takes its members along. */
    void forget(ObjectKey object) {
        deleted.add(object);
        memos.remove(object);
        if (object.kind() == ObjectKey.Kind.SUBSYSTEM) {
            memos.keySet().removeIf(key -> key.subsystem().equals(object.subsystem()));
        }
    }

    /** The API may start afresh under a name that it dropped itself, but it cannot take away what a file relies on. */
    void forgetWhatTheApiDropped(String nqn) {
        memos.values().removeIf(memo -> memo.object().subsystem().equals(nqn) && !memo.concernsAFile());
    }

    void eraseExpiredKeys(Instant now) {
        memos.replaceAll((_, memo) ->
                memo.host() == null ? memo : memo.withDropped(null, memo.host().withoutExpiredKeys(now)));
    }

    /** The memos that go with {@code after}; the same list as before if none has changed. */
    List<Memo> finish(Configuration after) {
        before.subsystems().notIn(after.subsystems()).forEach((nqn, old) -> {
            SubsystemConfig next = after.subsystems().get(nqn);
            if (!deleted.contains(ObjectKey.ofSubsystem(nqn))) {
                rememberDropped(old, next);
            }
        });
        Map<ObjectKey.Kind, Integer> absent = new EnumMap<>(ObjectKey.Kind.class);
        for (Memo memo : List.copyOf(memos.values()).reversed()) {
            ObjectKey key = memo.object();
            Owned<?> object = key.findIn(after);
            if (object != null && object.file() != null) {
                put(memo.withDropped(null, null));
            } else if (object != null || absent.merge(key.kind(), 1, Integer::sum) > key.kind().limit) {
                memos.remove(key);
            }
        }
        List<Memo> result = List.copyOf(memos.values());
        return result.equals(before.memos()) ? before.memos() : result;
    }

    private void rememberDropped(SubsystemConfig old, @Nullable SubsystemConfig next) {
        if (next == null) {
            ObjectKey key = ObjectKey.ofSubsystem(old.nqn());
            memos.putLast(key, of(key).withDropped(old.withMembers(new TreeMap<>(), new TreeMap<>()), null));
        }
        old.hosts().forEach((hostNqn, host) -> {
            ObjectKey key = ObjectKey.ofHost(old.nqn(), hostNqn);
            if (host.authRequired() && (next == null || !next.hosts().containsKey(hostNqn)) && !deleted.contains(key)) {
                memos.putLast(key, of(key).withDropped(null, host));
            }
        });
    }
}
