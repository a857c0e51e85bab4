package io.nvmeof.lab;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The processor time that a process's threads have had, from the scheduler's own count. */
public record ThreadTimes(Map<Long, Use> byId) {
    /** @param turns how often it was given a processor */
    public record Use(String name, long nanos, long turns) {
        public boolean isCompiler() {
            return name.contains("CompilerThre");
        }
    }

    public static ThreadTimes of(long pid) {
        Map<Long, Use> threads = new HashMap<>();
        for (File task : new File("/proc/" + pid + "/task").listFiles()) {
            try {
                String[] counts = Files.readString(task.toPath().resolve("schedstat"))
                        .strip()
                        .split(" ", -1);
                String name = Files.readString(task.toPath().resolve("comm")).strip();
                threads.put(
                        Long.valueOf(task.getName()),
                        new Use(name, Long.parseLong(counts[0]), Long.parseLong(counts[2])));
            } catch (IOException ended) {
                // A thread ends only after it has long been idle.
            }
        }
        return new ThreadTimes(threads);
    }

    /** Threads of one name together, the busiest first. */
    public List<Use> since(ThreadTimes earlier) {
        Map<String, Use> byName = new HashMap<>();
        byId.forEach((id, now) -> {
            Use then = earlier.byId.getOrDefault(id, new Use(now.name, 0, 0));
            byName.merge(
                    now.name,
                    new Use(now.name, now.nanos - then.nanos, now.turns - then.turns),
                    (a, b) -> new Use(a.name, a.nanos + b.nanos, a.turns + b.turns));
        });
        return byName.values().stream()
                .sorted(Comparator.comparingLong(Use::nanos).reversed())
                .toList();
    }
}
