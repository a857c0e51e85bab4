package io.nvmeof.volume;

import static io.nvmeof.config.ConfigException.conflict;
import static io.nvmeof.config.ConfigException.quote;
import static java.util.Objects.requireNonNull;

import io.nvmeof.config.ConfigException;
import io.nvmeof.config.Configuration;
import io.nvmeof.config.NamespaceConfig;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.edit.Changes;
import io.nvmeof.config.edit.Mentions;
import io.nvmeof.control.Outcome;
import io.nvmeof.volume.identity.DiskLedger;
import io.nvmeof.volume.identity.Identities;
import io.nvmeof.volume.identity.Lineage;
import io.nvmeof.volume.identity.StorageRoots;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The storage side of one change: gets every backend ready while nothing is stored or served yet, or backs out. */
public final class Provisioning {
    private final PathDriver backends;
    private final Identities identities;
    private final Map<NamespaceKey, Volume> volumes;
    private final Set<ChangeOption> options;
    private final Mentions mentions;
    private final List<VolumeChange> steps = new ArrayList<>();
    private final Map<NamespaceKey, Volume> leaving = new HashMap<>();
    private final Purge purge;

    Provisioning(PathDriver backends, Map<NamespaceKey, Volume> volumes, Set<ChangeOption> options, Mentions mentions) {
        this.backends = backends;
        this.volumes = volumes;
        this.options = options;
        this.mentions = mentions;
        identities = backends.identities();
        purge = new Purge(backends);
    }

    /** Whether the operator asked for a namespace to go, and a document did not merely leave it out. */
    boolean deletesByName(NamespaceKey key) {
        return mentions.names(key);
    }

    List<VolumeChange> steps() {
        return steps;
    }

    /** The volumes that end with this change. */
    public Map<NamespaceKey, Volume> leaving() {
        return leaving;
    }

    /** Returns {@code after} with what was learned from the disks. After a failure, call {@link #abort}. */
    public Configuration prepare(Configuration before, Configuration after) {
        for (Changes.NamespaceChange change : Changes.ofNamespaces(before, after)) {
            plan(change.key(), change.after(), null);
        }
        ChangeOption.renewalIn(options)
                .ifPresent(renewal -> mentions.named().forEach(key -> planRenewal(key, after, renewal)));
        List<VolumeChange> onDisk =
                steps.stream().filter(VolumeChange::needsDisk).toList();
        if (!onDisk.isEmpty()) {
            provideDisks(onDisk, new Lineage(identities, mentions, after));
        }
        steps.stream()
                .filter(step -> !step.config.backend().type().hasPath())
                .forEach(step -> step.provideVolatile(identities));
        if (options.contains(ChangeOption.PURGE)) {
            Map<Boolean, List<Volume>> byDeletion = volumes.values().stream()
                    .collect(Collectors.partitioningBy(volume -> after.namespace(volume.key()) == null));
            purge.prepare(requireNonNull(byDeletion.get(true)), requireNonNull(byDeletion.get(false)));
        }
        Map<NamespaceKey, NamespaceConfig> learned = new HashMap<>();
        steps.forEach(step -> learned.put(step.key, step.config));
        return after.withNamespaces(learned);
    }

    private void plan(NamespaceKey key, @Nullable NamespaceConfig next, @Nullable ChangeOption renewal) {
        Volume old = volumes.get(key);
        VolumeChange step = next == null ? null : new VolumeChange(key, old, next, renewal, identities);
        if (step != null) {
            step.checkNotReserved();
            steps.add(step);
        }
        if (old != null && (step == null || !step.keepsVolume())) {
            leaving.put(key, old);
        }
    }

    private void planRenewal(NamespaceKey key, Configuration config, ChangeOption renewal) {
        NamespaceConfig namespace = config.namespace(key);
        if (namespace == null) {
            throw ConfigException.notFound(key.toString());
        }
        if (!namespace.backend().type().hasPath()) {
            throw conflict(key + " has no file or device");
        }
        if (renewal == ChangeOption.REOPEN && !namespace.enabled()) {
            throw conflict(key + " is disabled; enable it instead");
        }
        plan(key, namespace, renewal);
    }

    private void provideDisks(List<VolumeChange> onDisk, Lineage lineage) {
        StorageRoots.View roots = backends.roots().view();
        List<PathPreparation> disks = onDisk.stream()
                .map(step -> new PathPreparation(step, backends, lineage))
                .toList();
        onDisks(disks, disk -> disk.inspect(roots, options.contains(ChangeOption.KEEP_MISSING_DISABLED)));
        checkSharing(onDisk);
        findPredecessors(onDisk);
        onDisks(disks, disk -> disk.provide(options.contains(ChangeOption.DRY_RUN)));
        sync(onDisk);
    }

    private void onDisks(List<PathPreparation> disks, Consumer<PathPreparation> stage) {
        backends.disks().forEach(disks, PathPreparation::path, disk -> {
            try {
                stage.accept(disk);
            } catch (ConfigException e) {
                throw e.about(disk.step.key);
            }
        });
    }

    /** What operators should know of a change that is accepted. */
    public List<String> warnings() {
        return steps.stream()
                .filter(VolumeChange::statesNewSize)
                .flatMap(step -> PathDriver.surplus(
                        step.config.backend(), step.config.backend().seenBytes())
                        .map(warning -> step.key + ": " + warning)
                        .stream())
                .toList();
    }

    /** Has the records of the disks written with the next save. They come into force with the configuration. */
    public void stageRecords() {
        Stream<DiskLedger.Edit> own = steps.stream()
                .filter(step -> Identities.needsRecord(step.config))
                .map(step -> Identities.describing(step.key, step.config, step.evidence, step.forgiven));
        Stream<DiskLedger.Edit> others = steps.stream()
                .flatMap(step ->
                        step.superseded.stream().map(former -> Identities.superseding(former, step.key, step.config)));
        identities.ledger().stage(Stream.concat(own, others).toList());
    }

    /** Enabled namespaces may have one backend only if none of them writes. */
    private void checkSharing(List<VolumeChange> onDisk) {
        Map<Object, VolumeChange> claims = new HashMap<>();
        for (VolumeChange step : onDisk) {
            if (step.config.enabled() || step.statesNewSize()) {
                for (Object name : List.of(
                        requireNonNull(step.site).identity(), step.path().toString())) {
                    VolumeChange other = claims.putIfAbsent(name, step);
                    if (other != null && other.config.enabled()) {
                        refuseSharing(step, other.key, other.config);
                    } else {
                        claims.put(name, step);
                    }
                }
            }
        }
        volumes.forEach((key, volume) -> {
            NamespaceConfig config = volume.config();
            if (config.enabled() && config.backend().type().hasPath() && !leaving.containsKey(key)) {
                VolumeChange step = volume.identity()
                        .map(claims::get)
                        .orElse(claims.get(config.backend().path()));
                if (step != null && !step.key.equals(key)) {
                    refuseSharing(step, key, config);
                }
            }
        });
    }

    private static void refuseSharing(VolumeChange step, NamespaceKey otherKey, NamespaceConfig other) {
        if (step.config.enabled() && !(step.config.readOnly() && other.readOnly())) {
            throw conflict(step.key + " cannot use " + quote(step.path().toString()) + ", the backend of " + otherKey
                    + ": namespaces may share one only if all are read-only");
        }
    }

    /** A backend that passes from one namespace to another is open already. */
    private void findPredecessors(List<VolumeChange> onDisk) {
        Map<Object, Volume> holders = new HashMap<>();
        leaving.values().forEach(volume -> volume.identity().ifPresent(identity -> holders.put(identity, volume)));
        onDisk.forEach(
                step -> step.predecessor = holders.get(requireNonNull(step.site).identity()));
    }

    /** After all files are written, so that one commit of the file system's journal serves them all. */
    private void sync(List<VolumeChange> onDisk) {
        Set<Path> paths = new LinkedHashSet<>();
        for (VolumeChange step : onDisk) {
            Path real = requireNonNull(step.site).real();
            if (step.createdFile) {
                paths.add(requireNonNull(real.getParent()));
            }
            if (step.resizedFile) {
                paths.add(real);
            }
        }
        backends.disks().forEach(paths, Function.identity(), BackingFiles::sync);
    }

    /**
     * Deletes the files of a purge, once the change is stored, and returns those that stay. They may still be open; waiting
     * for that to end would let another change take one of them over first.
     */
    public List<Outcome.KeptFile> purge() {
        return purge.run();
    }

    public void abort() {
        steps.forEach(VolumeChange::resumeReservations);
        identities.ledger().abort();
        List<CompletableFuture<Void>> undone = new ArrayList<>(purge.undo());
        for (VolumeChange step : steps) {
            if (step.config.backend().type().hasPath()) {
                undone.add(backends.disks().undo(step.undo, step.path()));
            } else {
                step.undo.run();
            }
        }
        Futures.awaitWhileProgressing(undone, Duration.ofSeconds(2));
    }
}
