package io.nvmeof.config.store;

/**
 * What a file or folder keeps through a rename and a reboot, and what a copy of it does not get. The device's number is
 * no part of it, as that changes from boot to boot. A part that the file system does not keep is 0.
 */
public record Inode(long number, long birthNanos) {
    public static final Inode UNKNOWN = new Inode(0, 0);

    public boolean contradicts(Inode other) {
        return differ(number, other.number) || differ(birthNanos, other.birthNanos);
    }

    private static boolean differ(long a, long b) {
        return a != 0 && b != 0 && a != b;
    }
}
