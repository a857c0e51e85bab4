package io.nvmeof.core;

import io.nvmeof.nvme.Notice;
import io.nvmeof.nvme.Struct;
import io.nvmeof.reservation.Notification;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;

/** A controller's reservation notification log, from which a host reads one entry at a time, and its masks. */
public final class ReservationNotices {
    /** Later ones are dropped, which the host can tell from the gap in their numbers. */
    static final int MAX_ENTRIES = 256;

    private static final int ENTRY_BYTES = 64;
    private static final int MASK_BITS = 0b1110;

    private record Entry(long number, int namespaceId, Notification notification) {}

    private final AsyncEvents asyncEvents;
    private final ArrayDeque<Entry> entries = new ArrayDeque<>();
    private final Map<Integer, Integer> masks = new HashMap<>();
    private long count;

    ReservationNotices(AsyncEvents asyncEvents) {
        this.asyncEvents = asyncEvents;
    }

    public int mask(int namespaceId) {
        return masks.getOrDefault(namespaceId, 0);
    }

    public void setMask(int namespaceId, int mask) {
        masks.put(namespaceId, mask & MASK_BITS);
    }

    public void add(int namespaceId, Notification notification) {
        if ((mask(namespaceId) & 1 << notification.code()) == 0) {
            count++;
            if (entries.size() < MAX_ENTRIES) {
                entries.add(new Entry(count, namespaceId, notification));
            }
            announce();
        }
    }

    public void announce() {
        if (!entries.isEmpty()) {
            asyncEvents.raise(Notice.RESERVATION_LOG_AVAILABLE);
        }
    }

    /** The oldest entry, or zeros. */
    public Struct take() {
        Struct page = Struct.allocate(ENTRY_BYTES);
        Entry entry = entries.poll();
        return entry == null
                ? page
                : page.u64(0, entry.number())
                        .u8(8, entry.notification().code())
                        .u8(9, entries.size())
                        .u32(12, entry.namespaceId());
    }

    public void reset() {
        entries.clear();
        masks.clear();
    }
}
