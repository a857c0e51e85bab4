package io.nvmeof.drive.identity;

import static io.nvmeof.config.field.ConfigException.quote;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.nvmeof.config.BackendConfig;
import io.nvmeof.config.Configuration;
import io.nvmeof.config.Identifiers;
import io.nvmeof.config.NamespaceConfig;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.edit.Changes;
import io.nvmeof.config.edit.Proposal;
import io.nvmeof.config.store.DiskRecord;
import io.nvmeof.config.store.Evidence;
import io.nvmeof.events.Event;
import io.nvmeof.events.EventType;
import io.nvmeof.storage.StoreTraits;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a drive is to be: its identity, its backend and how that is opened, but not who may reach it.
 *
 * @param key the namespace that exports it
 * @param backend what is opened
 * @param volume the one that the backend is, if the namespace names one
 * @param byFile whether a configuration file defines it
 */
public record Disk(
        NamespaceKey key,
        Identifiers identifiers,
        BackendConfig backend,
        @Nullable String volume,
        @Nullable Integer blockSize,
        boolean enabled,
        boolean readOnly,
        boolean shared,
        boolean byFile) {
    public static Disk of(NamespaceKey key, NamespaceConfig config) {
        return new Disk(
                key,
                config.identifiers(),
                config.backend().storage(),
                config.backend().volume(),
                config.blockSize(),
                config.enabled(),
                config.readOnly(),
                config.shared(),
                config.file() != null);
    }

    /** The disks that a proposal makes or changes, and nothing for each that it deletes. */
    public static Map<NamespaceKey, Optional<Disk>> changedBy(Proposal proposal) {
        Map<NamespaceKey, Optional<Disk>> changed = new LinkedHashMap<>();
        for (Changes.NamespaceChange change : Changes.ofNamespaces(proposal.before(), proposal.after())) {
            Optional<Disk> next = Optional.ofNullable(change.after()).map(config -> of(change.key(), config));
            if (change.before() == null || !next.equals(Optional.of(of(change.key(), change.before())))) {
                changed.put(change.key(), next);
            }
        }
        return changed;
    }

    /** Returns the configuration with what has been learned of these disks. */
    public static Configuration noteIn(Configuration config, List<Disk> disks) {
        return config.withNamespaces(disks.stream()
                .collect(Collectors.toMap(Disk::key, disk -> disk.noteIn(requireNonNull(config.namespace(disk.key))))));
    }

    private NamespaceConfig noteIn(NamespaceConfig namespace) {
        return namespace.withStorage(namespace.backend().with(backend.seen()), blockSize, identifiers);
    }

    /** Whether two targets write to it, one at a time. */
    public boolean takesTurns() {
        return shared && !readOnly && backend instanceof BackendConfig.Volume;
    }

    public Disk with(BackendConfig newBackend) {
        return new Disk(key, identifiers, newBackend, volume, blockSize, enabled, readOnly, shared, byFile);
    }

    public Disk with(Identifiers newIdentifiers, @Nullable Integer newBlockSize) {
        return new Disk(key, newIdentifiers, backend, volume, newBlockSize, enabled, readOnly, shared, byFile);
    }

    /** The same disk, with what only its store can say: its size, a device's identity, and the block size. */
    public Disk asOpened(StoreTraits traits, long sizeBytes) {
        String diskId = Optional.ofNullable(backend.seen().diskId())
                .or(traits::identity)
                .orElse(null);
        int least =
                Math.clamp(traits.logicalBlockBytes(), NamespaceConfig.MIN_BLOCK_SIZE, NamespaceConfig.MAX_BLOCK_SIZE);
        return with(backend.asSeen(diskId, sizeBytes)).with(identifiers, requireNonNullElse(blockSize, least));
    }

    public List<String> names() {
        return identifiers.namesAt(key);
    }

    /** What a call to the backend may hang with; empty if nothing. */
    public Path path() {
        return Path.of(requireNonNullElse(backend.path(), ""));
    }

    public String quotedPath() {
        return quote(path().toString());
    }

    /** Whether nobody else may have the backend open while this disk has. */
    public boolean isExclusive() {
        return !shared && !readOnly;
    }

    DiskRecord record(Evidence evidence, DiskRecord.Faults faults) {
        return new DiskRecord(
                identifiers,
                key.nqn(),
                key.nsid(),
                backend.type(),
                path().toString(),
                blockSize,
                backend.knownBytes(),
                backend.seen().diskId(),
                evidence,
                faults);
    }

    public Event event(EventType type, String reason) {
        String nsid = Integer.toString(key.nsid());
        return new Event(type, key.nqn() + "/" + nsid, reason, Map.of("subsystemNqn", key.nqn(), "nsid", nsid));
    }
}
