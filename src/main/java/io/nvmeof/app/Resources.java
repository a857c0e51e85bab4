package io.nvmeof.app;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;

/** What this process may use: the container's limits if it has any, or else the machine's size. */
public record Resources(int processors, long memoryBytes) {
    static Resources detect() {
        return new Resources(
                Runtime.getRuntime().availableProcessors(),
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize());
    }
}
