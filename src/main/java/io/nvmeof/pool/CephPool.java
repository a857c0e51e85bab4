package io.nvmeof.pool;

import static io.nvmeof.config.field.ConfigException.conflict;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.ceph.CephClients;
import io.nvmeof.config.PoolConfig;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.format.Documents;
import io.nvmeof.config.store.Chore.Image;
import io.nvmeof.pool.image.CephImage;
import io.nvmeof.pool.image.Extent;
import io.nvmeof.pool.image.ImageReader;
import io.nvmeof.pool.image.PageBuffer;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.rbd.Rados;
import io.nvmeof.sys.rbd.RbdImage;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Images in one of Ceph's pools, under their volumes' names. Snapshots and clones are Ceph's own. */
record CephPool(PoolConfig.Ceph config, CephClients clients) implements Pool {
    /** A target on standby has an image open for a moment every few seconds. */
    private static final int LOOKS_FOR_WATCHERS = 3;

    private static final Duration BETWEEN_LOOKS = Duration.ofMillis(300);

    private static final int ZEROED_AT_ONCE_BYTES = 1 << 30;

    private interface Work<S, T> {
        T on(S subject) throws NativeException;
    }

    private interface Action<S> {
        void on(S subject) throws NativeException;
    }

    private <T> T ask(Work<Rados, T> work) {
        try (CephClients.Client client = clients.hold(config)) {
            return work.on(client.rados());
        } catch (NativeException e) {
            throw CephImage.failure(e);
        }
    }

    private void act(Action<Rados> action) {
        ask(rados -> {
            action.on(rados);
            return rados;
        });
    }

    /** Where another client holds the image's lock, librbd has that one do the work. */
    private void change(Image image, Action<RbdImage> action) {
        act(rados -> {
            try (RbdImage open = rados.open(image.name())) {
                action.on(open);
            }
        });
    }

    /** Returns nothing if there is no such image. */
    private <T> Optional<T> look(Image image, Work<RbdImage, T> work) {
        return ask(rados -> {
            try (RbdImage open = rados.openUnseen(image.name(), image.snapshot())) {
                return Optional.of(work.on(open));
            } catch (NativeException e) {
                if (e.errno() == Errno.ENOENT) {
                    return Optional.empty();
                }
                throw e;
            }
        });
    }

    @Override
    public Image stagingFor(Image image) {
        return image.snapshot() == null ? new Image(Pool.workName(), null) : new Image(image.name(), Pool.workName());
    }

    /** The monitors know it only once a manager has told them. */
    @Override
    public Optional<Space> space() {
        return spaceIn(
                Documents.readJson(ask(rados -> rados.ask("{\"prefix\": \"df\", \"format\": \"json\"}"))),
                config.pool());
    }

    static Optional<Space> spaceIn(JsonNode df, String pool) {
        return df.path("pools")
                .valueStream()
                .filter(entry -> entry.path("name").asText().equals(pool))
                .map(entry -> entry.path("stats"))
                .map(stats -> new Space(
                        stats.path("stored").asLong() + stats.path("max_avail").asLong(),
                        stats.path("max_avail").asLong()))
                .filter(space -> space.capacityBytes() > 0)
                .findFirst();
    }

    /** A snapshot's id starts with its image's. */
    @Override
    public Optional<Facts> find(Image image) {
        return look(
                image,
                open -> new Facts(
                        open.id() + (image.snapshot() == null ? "" : "@" + open.snapshotId(image.snapshot())),
                        open.sizeBytes()));
    }

    /** In whole objects, with those that it shares with a parent. */
    @Override
    public long allocatedBytes(Image image) {
        try (ImageReader reader = read(image)) {
            return Stream.iterate(reader.nextExtent(0), Objects::nonNull, last -> reader.nextExtent(last.end()))
                    .mapToLong(Extent::bytes)
                    .sum();
        }
    }

    @Override
    public void requireUnused(Image image) {
        for (int looks = 1;
                image.snapshot() == null && look(image, RbdImage::isWatched).orElse(false);
                looks++) {
            if (looks == LOOKS_FOR_WATCHERS) {
                throw new ConfigException(
                        ConfigException.Kind.IN_USE,
                        image
                                + " is in use by a client of Ceph's, such as another target; one that has died counts for 30 s");
            }
            LockSupport.parkNanos(BETWEEN_LOOKS.toNanos());
        }
    }

    /** Its id has told already. */
    @Override
    public boolean isOwn(Image image) {
        return true;
    }

    @Override
    public List<String> bindingSnapshots(Image image) {
        return look(image, RbdImage::snapshots).orElse(List.of());
    }

    @Override
    public CephImage read(Image image) {
        if (look(
                        image,
                        open -> image.snapshot() == null
                                && open.metadata(CephClients.UNFINISHED).isPresent())
                .orElseThrow(() -> conflict(image + " is missing"))) {
            throw conflict("the data of " + image + " is being replaced");
        }
        return hold(rados -> rados.openUnseen(image.name(), image.snapshot()));
    }

    private CephImage hold(Work<Rados, RbdImage> open) {
        CephClients.Client client = clients.hold(config);
        RbdImage image = null;
        try {
            image = open.on(client.rados());
            return new CephImage(image, client, image.sizeBytes());
        } catch (NativeException e) {
            if (image != null) {
                image.close();
            }
            client.close();
            throw CephImage.failure(e);
        }
    }

    @Override
    public CephImage create(Image staged, long bytes, boolean preallocate) {
        act(rados -> rados.create(staged.name(), bytes));
        return hold(rados -> rados.open(staged.name()));
    }

    void takeSnapshot(Image snapshot) {
        change(snapshot, open -> {
            if (open.metadata(CephClients.UNFINISHED).isPresent()) {
                throw conflict("the data of " + snapshot + " is being replaced");
            }
            open.createSnapshot(requireNonNull(snapshot.snapshot()));
        });
    }

    void cloneSnapshot(Image snapshot, Image staged) {
        act(rados -> rados.cloneImage(snapshot.name(), requireNonNull(snapshot.snapshot()), staged.name()));
        // A clone gets its parent's metadata as that is now.
        change(staged, clone -> {
            if (clone.metadata(CephClients.UNFINISHED).isPresent()) {
                clone.removeMetadata(CephClients.UNFINISHED);
            }
        });
    }

    @Override
    public void publish(Image staged, Image image) {
        String snapshot = staged.snapshot();
        if (snapshot == null) {
            act(rados -> rados.rename(staged.name(), image.name()));
        } else {
            change(image, open -> open.renameSnapshot(snapshot, requireNonNull(image.snapshot())));
        }
    }

    @Override
    public void remove(Image image, @Nullable String id) {
        Optional<Facts> found = find(image);
        if (found.isPresent() ? id != null && !id.equals(found.get().id()) : image.snapshot() != null) {
            return;
        }
        String snapshot = image.snapshot();
        if (snapshot != null) {
            change(image, open -> open.removeSnapshot(snapshot));
            return;
        }
        // Also if it cannot be opened: a creation or a removal that was cut short leaves parts.
        act(rados -> {
            try {
                rados.remove(image.name());
            } catch (NativeException e) {
                if (e.errno() != Errno.ENOENT) {
                    throw e;
                }
            }
        });
    }

    @Override
    public void prepareGrowth(Image image, long bytes, boolean preallocate) {}

    @Override
    public void grow(Image image, long bytes) {
        if (find(image).filter(facts -> facts.sizeBytes() < bytes).isPresent()) {
            change(image, open -> growOpen(open, bytes));
        }
    }

    private static void growOpen(RbdImage image, long bytes) throws NativeException {
        if (image.sizeBytes() < bytes) {
            image.resize(bytes);
        }
    }

    /** The image keeps its id and its snapshots, so it is overwritten in place. No target serves it while it has this mark. */
    @Override
    public void beginReplacement(Image image, Image source, String sourceId) {
        change(image, open -> {
            open.lock();
            open.setMetadata(CephClients.UNFINISHED, sourceId + " " + open.sizeBytes());
        });
    }

    @Override
    public boolean finishReplacement(Image image, Image source, String sourceId) {
        Optional<String> mark = look(
                        image, open -> open.metadata(CephClients.UNFINISHED).orElse(""))
                .filter(text -> text.startsWith(sourceId + " "));
        mark.ifPresent(text -> change(image, open -> {
            open.lock();
            if (source.snapshot() != null) {
                open.rollBack(source.snapshot());
            } else {
                overwrite(open, source);
            }
            growOpen(open, Long.parseLong(text.substring(sourceId.length() + 1)));
            open.flush();
            open.removeMetadata(CephClients.UNFINISHED);
        }));
        return mark.isPresent();
    }

    private void overwrite(RbdImage image, Image source) throws NativeException {
        try (ImageReader reader = read(source);
                PageBuffer buffer = PageBuffer.take()) {
            growOpen(image, reader.sizeBytes());
            long size = image.sizeBytes();
            for (long at = 0; at < size; at += ZEROED_AT_ONCE_BYTES) {
                image.zero(at, (int) Math.min(ZEROED_AT_ONCE_BYTES, size - at));
            }
            for (Extent next = reader.nextExtent(0); next != null; ) {
                int bytes = (int) Math.min(next.bytes(), PageBuffer.BYTES);
                reader.read(next.offset(), buffer.address(), bytes);
                image.write(next.offset(), buffer.address(), bytes);
                next = reader.nextExtent(next.offset() + bytes);
            }
        }
    }
}
