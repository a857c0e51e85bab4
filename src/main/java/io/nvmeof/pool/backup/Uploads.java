package io.nvmeof.pool.backup;

import static io.nvmeof.config.field.ConfigException.conflict;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.nvmeof.config.ImageKey;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.pool.Replacement;
import io.nvmeof.pool.Volumes;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The uploads that are under way or have broken off, one for each volume. One lasts until the process ends, or for an hour without data. */
public final class Uploads {
    public static final int MOST_UNFINISHED = 16;
    private static final Duration PATIENCE = Duration.ofHours(1);
    private static final Duration HANDOVER = Duration.ofSeconds(2);

    /**
     * What must be the same in every request of one upload.
     *
     * @param totalBytes null if the client does not know; it cannot resume then
     * @param sha256 in hexadecimal
     */
    public record Terms(
            @Nullable Format format,
            @Nullable Long totalBytes,
            @Nullable String sha256) {}

    /** One request's hold on an upload. Closing it keeps the upload for the next request, unless it has ended or failed. */
    public final class Session implements AutoCloseable {
        private final String volume;
        private final Terms terms;
        private @Nullable Replacement replacement;
        private @Nullable Upload upload;
        private volatile long receivedBytes;
        private boolean held = true;
        private boolean resumable;
        private boolean finished;
        private long heldNanos;

        private Session(String volume, Terms terms) {
            this.volume = volume;
            this.terms = terms;
        }

        private void open() {
            replacement = new Replacement(volumes, volume);
            if (terms.format != Format.TAR && requireNonNullElse(terms.totalBytes, 0L) > replacement.sizeBytes()) {
                throw Upload.tooLarge(replacement.sizeBytes());
            }
            upload = new Upload(
                    replacement.stage(),
                    replacement.sizeBytes(),
                    terms.format,
                    terms.sha256 == null ? null : HexFormat.of().parseHex(terms.sha256));
        }

        public long receivedBytes() {
            return receivedBytes;
        }

        public @Nullable Long totalBytes() {
            return terms.totalBytes;
        }

        public void take(ByteBuffer part) {
            resumable = false;
            requireNonNull(upload).take(part);
            receivedBytes = upload.receivedBytes();
            resumable = terms.totalBytes != null;
        }

        /** Gives the volume its new data. */
        public void commit(String why, Runnable record) {
            resumable = false;
            if (!finished) {
                requireNonNull(upload).finish();
                finished = true;
            }
            try {
                requireNonNull(replacement).commit(why, record);
            } catch (ConfigException e) {
                resumable =
                        terms.totalBytes != null && requireNonNull(replacement).awaitsCommit();
                throw resumable ? e.about("the upload is kept; send its last byte again") : e;
            }
        }

        @Override
        public void close() {
            if (resumable) {
                release(this);
            } else {
                discard();
                forget(this);
            }
        }

        private void discard() {
            if (upload != null) {
                upload.close();
            }
            if (replacement != null) {
                replacement.close();
            }
        }
    }

    private final Volumes volumes;
    private final Map<String, Session> sessions = new HashMap<>();

    public Uploads(Volumes volumes) {
        this.volumes = volumes;
    }

    public synchronized Optional<Session> of(String volume) {
        return Optional.ofNullable(sessions.get(volume));
    }

    /** Begins an upload, in the place of one that has broken off. May hang with the pool. */
    public Session begin(String volume, Terms terms) {
        cancel(volume);
        Session session = new Session(volume, terms);
        synchronized (this) {
            if (sessions.size() >= MOST_UNFINISHED) {
                throw ConfigException.unavailable(MOST_UNFINISHED
                        + " uploads are unfinished; DELETE the data route of one that is not to be resumed");
            } else if (sessions.putIfAbsent(volume, session) != null) {
                throw underWay(volume);
            }
        }
        try {
            session.open();
            return session;
        } catch (RuntimeException | Error e) {
            session.close();
            throw e;
        }
    }

    /** @param offset at most as far as the upload has come; the caller passes over what it has had */
    public synchronized Session resume(String volume, Terms terms, long offset) {
        Session session = idle(volume);
        if (session == null || !session.terms.equals(terms)) {
            throw conflict("no upload of that length, format and sha256 has broken off; start again from byte 0");
        } else if (offset > session.receivedBytes) {
            throw conflict("the upload has " + session.receivedBytes + " bytes; go on from there");
        }
        session.held = true;
        return session;
    }

    /** Discards what has broken off, and refuses if data is arriving. May hang with the pool. */
    public void cancel(String volume) {
        Session session;
        synchronized (this) {
            session = idle(volume);
            sessions.remove(volume);
        }
        if (session != null) {
            session.discard();
        }
    }

    /** Waits a moment, since a client may come back before the end of its last request has been noticed. */
    private synchronized @Nullable Session idle(String volume) {
        long deadline = System.nanoTime() + HANDOVER.toNanos();
        for (Session session = sessions.get(volume); session != null; session = sessions.get(volume)) {
            if (!session.held) {
                return session;
            } else if (deadline - System.nanoTime() <= 0) {
                throw underWay(volume);
            }
            try {
                TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw underWay(volume);
            }
        }
        return null;
    }

    private static ConfigException underWay(String volume) {
        return conflict("an upload to " + new ImageKey(volume, null) + " is under way");
    }

    private synchronized void forget(Session session) {
        sessions.remove(session.volume, session);
        notifyAll();
    }

    private synchronized void release(Session session) {
        session.held = false;
        session.heldNanos = System.nanoTime();
        notifyAll();
    }

    /** Has those discarded that nobody has resumed in time. It never waits. */
    public synchronized void tend() {
        for (Session session : List.copyOf(sessions.values())) {
            if (!session.held && System.nanoTime() - session.heldNanos > PATIENCE.toNanos()) {
                forget(session);
                Thread.ofPlatform().name("nvmeof-upload").daemon().start(session::discard);
            }
        }
    }
}
