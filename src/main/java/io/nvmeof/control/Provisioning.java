package io.nvmeof.control;

import static io.nvmeof.config.ConfigException.conflict;
import static io.nvmeof.config.ConfigException.quote;
import static java.util.Objects.requireNonNull;

import io.nvmeof.config.BackendConfig;
import io.nvmeof.config.BackendType;
import io.nvmeof.config.Changes;
import io.nvmeof.config.ConfigException;
import io.nvmeof.config.Configuration;
import io.nvmeof.config.NamespaceConfig;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.StorageRoots;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jboss.logging.Logger;

/** The storage side of one change: gets every backend ready while nothing is stored or served yet, or backs out. */
final class Provisioning {
    private static final Logger LOG = Logger.getLogger(Provisioning.class);

    private final Backends backends;
    private final Map<NamespaceKey, Volume> volumes;
    private final Set<ChangeOption> options;
    private final List<Step> steps = new ArrayList<>();
    private final Map<NamespaceKey, Volume> leaving = new HashMap<>();
    private final Map<NamespaceKey, Site> toPurge = new ConcurrentHashMap<>();

    Provisioning(Backends backends, Map<NamespaceKey, Volume> volumes, Set<ChangeOption> options) {
        this.backends = backends;
        this.volumes = volumes;
        this.options = options;
    }

    List<Step> steps() {
        return steps;
    }

    /** The volumes that end with this change. */
    Map<NamespaceKey, Volume> leaving() {
        return leaving;
    }

    /** Returns {@code after} with what was learned from the disks. After a failure, call {@link #abort}. */
    Configuration prepare(Configuration before, Configuration after) {
        for (Changes.NamespaceChange change : Changes.ofNamespaces(before, after)) {
            Volume old = volumes.get(change.key());
            Step step = change.after() == null ? null : new Step(change.key(), old, change.after());
            if (step != null) {
                step.checkNotReserved();
                steps.add(step);
            }
            if (old != null && (step == null || !step.keepsVolume())) {
                leaving.put(change.key(), old);
            }
        }
        List<Step> onDisk = steps.stream().filter(Step::needsDisk).toList();
        if (!onDisk.isEmpty()) {
            StorageRoots.View roots = backends.roots().view();
            onDisks(onDisk, step -> step.inspect(roots, options.contains(ChangeOption.KEEP_MISSING_DISABLED)));
            checkSharing(onDisk);
            findPredecessors(onDisk);
            onDisks(onDisk, step -> step.provide(backends, roots, options.contains(ChangeOption.DRY_RUN)));
            sync(onDisk);
        }
        steps.stream().filter(step -> !step.config.backend().type().hasPath()).forEach(Step::provideVolatile);
        if (options.contains(ChangeOption.PURGE)) {
            findFilesToPurge();
        }
        Map<NamespaceKey, NamespaceConfig> learned = new HashMap<>();
        steps.forEach(step -> learned.put(step.key, step.config));
        return after.withNamespaces(learned);
    }

    private void onDisks(List<Step> onDisk, Consumer<Step> stage) {
        backends.disks().forEach(onDisk, Step::path, step -> {
            try {
                stage.accept(step);
            } catch (ConfigException e) {
                throw e.about(step.key);
            }
        });
    }

    /** Enabled namespaces may have one backend only if none of them writes. */
    private void checkSharing(List<Step> onDisk) {
        Map<Object, Step> claims = new HashMap<>();
        for (Step step : onDisk) {
            if (step.config.enabled() || step.statesNewSize()) {
                for (Object name : List.of(
                        requireNonNull(step.site).identity(), step.path().toString())) {
                    Step other = claims.putIfAbsent(name, step);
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
                Step step = claims.getOrDefault(
                        volume.identity(), claims.get(config.backend().path()));
                if (step != null && !step.key.equals(key)) {
                    refuseSharing(step, key, config);
                }
            }
        });
    }

    private static void refuseSharing(Step step, NamespaceKey otherKey, NamespaceConfig other) {
        if (step.config.enabled() && !(step.config.readOnly() && other.readOnly())) {
            throw conflict(step.key + " cannot use " + quote(step.path().toString()) + ", the backend of " + otherKey
                    + ": namespaces may share one only if all are read-only");
        }
    }

    /** A backend that passes from one namespace to another is open already, and stays one that the target made. */
    private void findPredecessors(List<Step> onDisk) {
        Map<Object, Volume> holders = new HashMap<>();
        Set<String> created = new HashSet<>();
        for (Volume volume : leaving.values()) {
            if (volume.store() != null && volume.identity() != null) {
                holders.put(volume.identity(), volume);
            }
            if (volume.config().backend().created()) {
                created.add(requireNonNull(volume.config().backend().path()));
            }
        }
        for (Step step : onDisk) {
            step.predecessor = holders.get(requireNonNull(step.site).identity());
            BackendConfig backend = step.config.backend();
            if (created.contains(backend.path()) && backend.type() == BackendType.FILE) {
                step.config = step.config.withStorage(backend.asCreated(), step.config.blockSize());
            }
        }
    }

    /** After all files are written, so that one commit of the file system's journal serves them all. */
    private void sync(List<Step> onDisk) {
        Set<Path> paths = new LinkedHashSet<>();
        for (Step step : onDisk) {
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

    private void findFilesToPurge() {
        StorageRoots.View roots = backends.roots().view();
        List<Volume> made = leaving.values().stream()
                .filter(volume -> volume.config().backend().created())
                .toList();
        backends.disks().forEach(made, Volume::path, volume -> {
            Site site = Site.at(volume.path(), roots);
            boolean stillOurs = volume.store() == null || site.identity().equals(volume.identity());
            if (site.kind() == Site.Kind.FILE && stillOurs && !Files.isSymbolicLink(volume.path())) {
                toPurge.put(volume.key(), site);
            }
        });
        if (toPurge.isEmpty()) {
            return;
        }
        Set<Object> doomed = toPurge.values().stream().map(Site::identity).collect(Collectors.toSet());
        List<Volume> staying = volumes.values().stream()
                .filter(volume ->
                        volume.config().backend().type() == BackendType.FILE && !leaving.containsKey(volume.key()))
                .filter(volume -> volume.store() == null || doomed.contains(volume.identity()))
                .toList();
        backends.disks().forEach(staying, Volume::path, volume -> {
            if (volume.locate(roots).filter(doomed::contains).isPresent()) {
                throw conflict("cannot purge " + quote(volume.path().toString()) + ": it is also the backend of "
                        + volume.key());
            }
        });
    }

    /**
     * Deletes the files of a purge, once the change is stored. They may still be open; waiting for that to end would let
     * another change take one of them over first.
     */
    void purge() {
        try {
            backends.disks().forEach(toPurge.values(), Site::real, site -> BackingFiles.delete(site.real()));
        } catch (ConfigException e) {
            throw e.about("the namespace is deleted, but its file is not");
        }
    }

    void abort() {
        steps.forEach(Step::resumeReservations);
        List<CompletableFuture<Void>> undone = new ArrayList<>();
        for (Step step : steps) {
            CompletableFuture<Void> undoing = CompletableFuture.runAsync(
                            step::abort, backends.lane(step.config.backend()))
                    .exceptionally(failure -> {
                        LOG.warn(
                                EventLogger.escape("Could not undo part of a refused change: " + failure.getMessage()));
                        return null;
                    });
            undone.add(
                    step.config.backend().type().hasPath()
                            ? backends.disks().refuseUntil(undoing, step.path())
                            : undoing);
        }
        Futures.awaitWhileProgressing(undone, Duration.ofSeconds(2));
    }
}
