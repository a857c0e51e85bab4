package io.nvmeof.lab;

/** A device-mapper device, which can hang, fail or change its size under whoever has it open. */
public record Mapping(Guest guest, String name, String path) {
    static String table(int sizeMib, String target) {
        return "0 " + sizeMib * 2048L + " " + target;
    }

    /** Holds all I/O until {@link #resume}, and freezes a file system on it. */
    public void suspend() {
        guest.run("dmsetup suspend %s", name);
    }

    public void resume() {
        guest.run("dmsetup resume %s", name);
    }

    /** Puts another target in place, with no sync of what lies above. */
    public void reload(int sizeMib, String target) {
        guest.run(
                "dmsetup suspend --nolockfs %1$s; dmsetup load %1$s --table %2$s; dmsetup resume %1$s",
                name, table(sizeMib, target));
    }

    /** Its folder in sysfs. */
    public String sysfs() {
        return path.replace("/dev/", "/sys/block/");
    }
}
