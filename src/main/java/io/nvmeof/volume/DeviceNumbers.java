package io.nvmeof.volume;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Takes apart the device numbers of {@code stat}, for a device that cannot be opened to ask it. */
final class DeviceNumbers {
    private DeviceNumbers() {}

    static long major(long number) {
        return (number >>> 8) & 0xfff;
    }

    static long minor(long number) {
        return (number & 0xff) | ((number >>> 12) & 0xfff00);
    }

    /** The folder of a block device in sysfs. That of a partition lies in its disk's. */
    static Path sysfsFolder(Path device) throws IOException {
        long number = (long) Files.getAttribute(device, "unix:rdev");
        return Path.of("/sys/dev/block", major(number) + ":" + minor(number)).toRealPath();
    }
}
