package io.nvmeof.pool;

import static io.nvmeof.config.field.ConfigException.conflict;

import io.nvmeof.config.ImageKey;
import io.nvmeof.config.Pools;
import io.nvmeof.config.VolumeConfig;
import io.nvmeof.config.edit.Proposal;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.store.Chore;
import io.nvmeof.drive.ChangeOption;
import io.nvmeof.drive.Claims;
import io.nvmeof.drive.Handover.KeptFile;
import io.nvmeof.drive.identity.Disk;
import io.nvmeof.pool.image.Progress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One change's work on the pools. New images are finished before the change is stored; images grow and go only after. Closing
 * it does the chores, which take back the work if the change was not stored.
 */
public final class PoolChange implements AutoCloseable {
    private final Volumes volumes;
    private final Set<ChangeOption> options;
    private final Proposal proposal;
    private final PoolPlan plan;
    private final Chores.Batch chores;
    private final Holdings holdings = new Holdings();
    private final Additions additions;
    private final Map<String, Optional<Pool.Space>> spaces = new HashMap<>();
    private final List<KeptFile> kept = new ArrayList<>();

    private PoolChange(Volumes volumes, Set<ChangeOption> options, Proposal proposal) {
        this.volumes = volumes;
        this.options = options;
        this.proposal = proposal;
        plan = PoolPlan.of(proposal);
        chores = volumes.chores.new Batch();
        additions = new Additions(volumes, proposal, options, chores, holdings);
    }

    /** Holds no lock, and takes as long as its copies do. Takes back what it has done if it throws. */
    public static PoolChange prepare(
            Volumes volumes, Claims.Claim claim, Set<ChangeOption> options, Proposal proposal, Progress progress) {
        PoolChange change = new PoolChange(volumes, options, proposal);
        try {
            change.claim(claim);
            if (!change.plan.isEmpty()) {
                change.provide(progress);
            }
            return change;
        } catch (RuntimeException | Error e) {
            change.close();
            throw e;
        }
    }

    public static boolean hasWork(Proposal proposal) {
        return !PoolPlan.of(proposal).isEmpty();
    }

    private void claim(Claims.Claim claim) {
        Pools after = proposal.after().pools();
        List<ImageKey> keys = new ArrayList<>(plan.keys().toList());
        claim.take(keys.stream()
                .map(key -> (after.has(key) ? after : proposal.before().pools()).pathOf(key))
                .toList());
        Disk.changedBy(proposal).values().stream()
                .flatMap(Optional::stream)
                .filter(Disk::enabled)
                .flatMap(disk -> Stream.ofNullable(disk.volume()))
                .forEach(name -> keys.add(new ImageKey(name, null)));
        claim.take(keys);
        for (ImageKey key : keys) {
            if (after.has(key.ofVolume()) && volumes.chores.isReplacing(key.volume())) {
                throw ConfigException.unavailable("the data of " + key.ofVolume() + " is still being replaced");
            }
        }
    }

    private void provide(Progress progress) {
        Pools after = proposal.after().pools();
        // A file is applied whole or not at all, and a pool that is away must not hold up the rest of it.
        Stream.concat(
                        plan.pools().stream().filter(pool -> pool.file() == null),
                        larger(after).stream().map(after::poolOf))
                .distinct()
                .forEach(pool -> spaces.put(pool.name(), volumes.space(pool)));
        additions.inspect(plan.added());
        checkOvercommitment(additions.noteIn(after));
        volumes.onEach(plan.moved(), after, Slot::require);
        List<Chore> due = new ArrayList<>(removals());
        if (options.contains(ChangeOption.DRY_RUN)) {
            return;
        }
        volumes.onEach(
                        plan.grown().keySet(),
                        after,
                        slot -> prepareGrowth(slot, after.volume(slot.key().volume())))
                .forEach(chore -> chore.ifPresent(due::add));
        additions.make(progress);
        chores.add(due);
    }

    private static Optional<Chore> prepareGrowth(Slot slot, VolumeConfig volume) {
        return (volume.file() == null ? Optional.of(slot.require()) : slot.find()).map(facts -> {
            slot.pool().prepareGrowth(slot.image(), volume.size(), volume.preallocate());
            return slot.chore(Chore.Kind.GROW, facts.id());
        });
    }

    /** Adopting a volume promises nothing new. */
    private List<VolumeConfig> larger(Pools after) {
        return Stream.concat(
                        plan.grown().keySet().stream(),
                        plan.added().stream()
                                .filter(key -> key.snapshot() == null
                                        && !after.volume(key.volume()).origin().existing()))
                .map(key -> after.volume(key.volume()))
                .toList();
    }

    private void checkOvercommitment(Pools after) {
        larger(after).stream()
                .collect(Collectors.groupingBy(after::poolOf))
                .forEach((pool, larger) ->
                        Overcommitment.check(pool, spaces.getOrDefault(pool.name(), Optional.empty()), larger, after));
    }

    private List<Chore> removals() {
        Pools before = proposal.before().pools();
        plan.removed().forEach(key -> holdings.add(volumes.pins.doom(key)));
        if (options.contains(ChangeOption.KEEP_IMAGE)) {
            return List.of();
        }
        List<ImageKey> whole =
                plan.removed().stream().filter(key -> key.snapshot() == null).toList();
        Set<String> foreign = volumes
                .onEach(
                        whole,
                        before,
                        slot -> Optional.of(slot.key().volume()).filter(name -> !mayGo(slot, before.volume(name))))
                .stream()
                .flatMap(Optional::stream)
                .collect(Collectors.toSet());
        List<ImageKey> doomed = new ArrayList<>();
        for (ImageKey key : plan.removed()) {
            if (foreign.contains(key.volume())) {
                kept.add(new KeptFile(
                        before.pathOf(key).toString(),
                        "the target did not make the volume's image; purge=true would have deleted it"));
            } else if (key.snapshot() != null
                    && whole.contains(key.ofVolume())
                    && !options.contains(ChangeOption.FORCE)) {
                throw conflict(
                        key.ofVolume() + " has snapshots; delete them first, or add force=true to delete them with it");
            } else {
                doomed.add(key);
            }
        }
        return volumes
                .onEach(
                        doomed,
                        before,
                        slot -> removal(slot, before.volume(slot.key().volume())))
                .stream()
                .flatMap(Optional::stream)
                .toList();
    }

    private boolean mayGo(Slot slot, VolumeConfig volume) {
        return options.contains(ChangeOption.PURGE_ADOPTED)
                || (volume.origin().made() && slot.pool().isOwn(slot.image()));
    }

    private static Optional<Chore> removal(Slot slot, VolumeConfig volume) {
        return slot.find().map(facts -> {
            slot.pool().requireUnused(slot.image());
            for (String name :
                    slot.key().snapshot() == null ? slot.pool().bindingSnapshots(slot.image()) : List.<String>of()) {
                if (!volume.snapshots().containsKey(name)) {
                    throw conflict(slot.image() + " has the snapshot " + ConfigException.quote(name)
                            + ", which this target does not list; delete that first");
                }
            }
            return slot.chore(Chore.Kind.REMOVE, facts.id());
        });
    }

    /**
     * Returns a proposal with what was learned from the pools. If it is a later draft of the same edit, it must ask the same
     * of them, or the change starts again.
     */
    public Proposal complete(Proposal latest) {
        Pools pools = latest.after().pools();
        if (!PoolPlan.of(latest).equals(plan)
                || plan.added().stream()
                        .anyMatch(key -> !pools.pathOf(key)
                                .equals(proposal.after().pools().pathOf(key)))) {
            throw Claims.overtaken();
        }
        if (plan.isEmpty()) {
            return latest;
        }
        Pools noted = additions.noteIn(pools);
        checkOvercommitment(noted);
        List<String> warnings = Stream.concat(latest.warnings().stream(), additions.warnings().stream())
                .toList();
        return new Proposal(latest.before(), latest.after().withPools(noted), latest.mentions(), warnings);
    }

    /** Once the change is stored. Returns the images that stay although their volumes have gone. */
    public List<KeptFile> settle() {
        try {
            chores.settle();
        } catch (ConfigException e) {
            throw ConfigException.unavailable(
                    "the change is stored, and is finished once the pool allows: " + e.problem());
        }
        return kept;
    }

    @Override
    public void close() {
        try (holdings) {
            chores.close();
        }
    }
}
