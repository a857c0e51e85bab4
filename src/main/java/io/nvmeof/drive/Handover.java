package io.nvmeof.drive;

import static java.util.Objects.requireNonNull;

import io.nvmeof.config.Configuration;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.edit.Proposal;
import io.nvmeof.drive.identity.Disk;
import io.nvmeof.drive.identity.DiskLedger;
import io.nvmeof.drive.identity.StorageRoots;
import io.nvmeof.storage.BlockStore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;

/** The second half of a change's work on drives: puts the prepared backends in the place of the old, or backs out. */
public final class Handover implements AutoCloseable {
    /** A file that a purge did not delete. */
    public record KeptFile(String path, String reason) {}

    private final Drives drives;
    private final Proposal proposal;
    private final List<Prepared> prepared;
    private final Map<NamespaceKey, Drive> leaving;
    private final Purge purge;
    private final Runnable undo;
    private boolean committed;

    Handover(
            Drives drives,
            Proposal proposal,
            List<Prepared> prepared,
            Map<NamespaceKey, Drive> leaving,
            Purge purge,
            Runnable undo) {
        this.undo = undo;
        this.drives = drives;
        this.proposal = proposal;
        this.prepared = prepared;
        this.leaving = leaving;
        this.purge = purge;
    }

    /** Whether a drive ends with this change. */
    public boolean endsADrive() {
        return !leaving.isEmpty();
    }

    /**
     * Returns a proposal with what was learned from the disks. If it is a later draft of the same edit, it must ask the
     * same of them, or the change starts again.
     */
    public Proposal complete(Proposal latest) {
        if (!requestsOf(latest).equals(requestsOf(proposal))) {
            throw Claims.overtaken();
        }
        List<String> warnings = new ArrayList<>(latest.warnings());
        for (Prepared ready : prepared) {
            if (ready.change().newSize() > 0) {
                Drive.surplus(ready.disk(), ready.disk().backend().seen().bytes())
                        .ifPresent(warning -> warnings.add(ready.disk().key() + ": " + warning));
            }
        }
        Configuration after = Disk.noteIn(
                latest.after(), prepared.stream().map(Prepared::disk).toList());
        return new Proposal(latest.before(), after, latest.mentions(), warnings);
    }

    /** Each draft makes up other identifiers for a new disk, so those of the prepared one stand in. */
    private Map<NamespaceKey, Optional<Disk>> requestsOf(Proposal draft) {
        Map<NamespaceKey, Optional<Disk>> requests = Disk.changedBy(draft);
        prepared.forEach(ready -> requests.computeIfPresent(
                ready.disk().key(),
                (_, wanted) -> wanted.map(disk -> disk.with(ready.disk().identifiers(), disk.blockSize()))));
        return requests;
    }

    /** What the change does to the records of disks. They are stored before the configuration. */
    public List<DiskLedger.Edit> records() {
        return prepared.stream().flatMap(ready -> ready.records().stream()).toList();
    }

    /**
     * Once the change is stored. Nothing here can fail or wait for a disk. Returns the namespaces whose drive has
     * been made, replaced or removed.
     *
     * @param inForce the reactors have the new namespaces; until then a retired one would fail commands for good
     * @param await is given the work that is left, which a hung disk prevents
     */
    public Set<NamespaceKey> commit(
            Configuration config,
            CompletableFuture<Void> inForce,
            BiConsumer<NamespaceKey, CompletableFuture<Void>> await) {
        committed = true;
        for (Prepared ready : prepared) {
            if (ready.change().old() != null) {
                ready.change().old().yieldTo(ready.change().renewal());
            }
        }
        drives.ledger().commit(config);
        drives.follow(config.pools());
        Map<Object, CompletableFuture<Void>> closings = new HashMap<>();
        leaving.forEach((key, drive) -> {
            CompletableFuture<Void> closed = drive.retireAfter(inForce);
            drive.storageNames().forEach(name -> closings.merge(name, closed, CompletableFuture::allOf));
            await.accept(key, closed);
            if (config.namespace(key) == null) {
                drives.index.remove(key);
            }
        });
        Set<NamespaceKey> replaced = new HashSet<>(leaving.keySet());
        StorageRoots.View roots = drives.roots.view();
        for (Prepared ready : prepared) {
            Disk disk = ready.disk();
            boolean kept = ready.change().keepsDrive();
            Drive drive = kept ? requireNonNull(ready.change().old()) : drives.add(disk);
            drive.update(disk);
            if (!kept) {
                replaced.add(disk.key());
            }
            if (ready.lease() != null) {
                drive.attach(ready.lease());
            }
            if (ready.settling() != null) {
                await.accept(disk.key(), drive.afterDiskCall(ready.settling()));
            }
            BlockStore store = drive.store();
            if (store != null && store.sizeBytes() < disk.backend().knownBytes()) {
                await.accept(disk.key(), drive.check());
            } else if (store == null && !kept && disk.enabled()) {
                await.accept(disk.key(), drive.openAfter(closings.getOrDefault(ready.storageKey(), inForce), roots));
            }
        }
        return replaced;
    }

    /**
     * After the commit, deletes the files of a purge and returns those that stay. They may still be open; waiting for that
     * to end would let another change take one of them over first.
     */
    public List<KeptFile> purge() {
        return purge.run();
    }

    /** Takes back what was prepared, unless it is committed. */
    @Override
    public void close() {
        if (!committed) {
            undo.run();
        }
    }
}
