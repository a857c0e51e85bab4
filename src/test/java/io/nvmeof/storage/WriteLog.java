package io.nvmeof.storage;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;

/**
 * Replays what {@code dm-log-writes} recorded. It logs a write only once a flush or FUA has made it durable, and a mark
 * at once, so the entries up to any point are what a disk that loses its whole cache holds after a power cut there.
 */
final class WriteLog {
    private static final long MAGIC = 0x6a736677736872L;
    private static final int ENTRY_BYTES = 32;
    private static final int FLUSH_OR_FUA = 1 | 2;
    private static final int DISCARD = 4;
    private static final int MARK = 8;

    private final ByteBuffer log;
    private final int sectorBytes;
    private final byte[] disk;
    private long entriesLeft;
    private int position;
    private String lastMark = "";
    private boolean atMark;

    WriteLog(byte[] recorded, int diskBytes) {
        log = ByteBuffer.wrap(recorded).order(ByteOrder.LITTLE_ENDIAN);
        assertThat(log.getLong(0)).as("the log's magic number").isEqualTo(MAGIC);
        entriesLeft = log.getLong(16);
        sectorBytes = log.getInt(24);
        position = sectorBytes;
        disk = new byte[diskBytes];
    }

    /** Goes on to just after the next flush, FUA write or mark. Returns false if there is none. */
    boolean replayToNextCut() {
        while (entriesLeft > 0) {
            entriesLeft--;
            int entry = position;
            int offset = Math.toIntExact(log.getLong(entry) * sectorBytes);
            int bytes = Math.toIntExact(log.getLong(entry + 8) * sectorBytes);
            long flags = log.getLong(entry + 16);
            position += sectorBytes;
            atMark = (flags & MARK) != 0;
            if (atMark) {
                lastMark = new String(
                        log.array(), entry + ENTRY_BYTES, (int) log.getLong(entry + 24), StandardCharsets.US_ASCII);
            } else if ((flags & DISCARD) == 0) {
                log.get(position, disk, offset, bytes);
                position += bytes;
            }
            if ((flags & (FLUSH_OR_FUA | MARK)) != 0) {
                return true;
            }
        }
        return false;
    }

    boolean isAtMark() {
        return atMark;
    }

    /** Empty before the first. */
    String lastMark() {
        return lastMark;
    }

    byte[] disk() {
        return disk;
    }
}
