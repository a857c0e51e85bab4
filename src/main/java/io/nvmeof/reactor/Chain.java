package io.nvmeof.reactor;

import org.jspecify.annotations.Nullable;

/**
 * A first-in, first-out list whose elements carry their own links, so that adding allocates nothing and any element
 * leaves in constant time. An element is in at most one chain.
 */
public final class Chain<T extends Chain.Link<T>> {
    /** What an element extends. */
    public abstract static class Link<T extends Link<T>> {
        @Nullable
        T previous;

        @Nullable
        T next;
    }

    private @Nullable T first;
    private @Nullable T last;

    public @Nullable T first() {
        return first;
    }

    public @Nullable T after(T element) {
        return element.next;
    }

    public void add(T element) {
        element.previous = last;
        if (last == null) {
            first = element;
        } else {
            last.next = element;
        }
        last = element;
    }

    public void remove(T element) {
        T before = element.previous;
        T behind = element.next;
        if (before == null) {
            first = behind;
        } else {
            before.next = behind;
        }
        if (behind == null) {
            last = before;
        } else {
            behind.previous = before;
        }
        element.previous = null;
        element.next = null;
    }
}
