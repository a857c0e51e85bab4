package io.nvmeof.lab;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * All that a service holds and that could leak, by name, so that two moments can be compared: {@code pd}, {@code cq},
 * {@code qp}, {@code cm_id}, {@code mr}, {@code ctx}, {@code srq}, {@code files}, {@code sockets}, {@code threads}, {@code pinnedKib}.
 */
public final class Footprint {
    /** The pools that the JVM, the HTTP server, io_uring and the target grow and shrink by themselves. */
    private static final String POOLED_THREADS =
            "(executor-thread|vert\\.x|iou-|C[12] Compiler|ForkJoinPool|storage|authentication|nvmeof-(disk|change)).*";

    /** There is one of each, from when it is first needed. */
    private static final String LATE_THREADS = "nvmeof-(tokens|scrape|survey|reservat|known).*";

    private final Guest guest;
    private final Fabrics fabrics;
    private final Service service;

    public Footprint(Lab lab) {
        guest = lab.guest();
        fabrics = lab.fabrics();
        service = lab.service();
    }

    public Map<String, Long> now() {
        // The kernel books an RDMA resource to the thread that made it, not to the process.
        Set<String> threadIds =
                Set.copyOf(guest.run("ls /proc/%s/task", service.pid()).lines().toList());
        Map<String, Long> counts = new TreeMap<>();
        for (String kind : Fabrics.RESOURCE_KINDS) {
            List<JsonNode> all = fabrics.resources(kind);
            counts.put(
                    kind,
                    all.stream()
                            .filter(entry ->
                                    threadIds.contains(entry.path("pid").asText()))
                            .count());
        }
        counts.put("files", (long) service.openFiles().size());
        counts.put(
                "sockets",
                guest.run("ss -Htnp sport = :%s", Connect.TCP_PORT)
                        .lines()
                        .filter(line -> line.contains("pid=" + service.pid() + ","))
                        .count());
        counts.put("threads", threads());
        counts.put("pinnedKib", service.processStatus("VmPin"));
        return counts;
    }

    public void requireAtMost(Map<String, Long> earlier) {
        assertThat(now())
                .allSatisfy((kind, count) -> assertThat(count).as(kind).isLessThanOrEqualTo(earlier.get(kind)));
    }

    /**
     * What is resident outside compiled code and the Java heap. A JVM's heap lies in the first 32 GiB. The executable's
     * begins with a second, high mapping of its own file, and ends with the many gibibytes that it has only reserved.
     */
    public long nativeMemoryKib() {
        return Long.parseLong(guest.run("""
                awk -v program="$(readlink /proc/%1$s/exe)" '
                  /^7[0-9a-f]+-/ && $6 == program { heap = 1 }
                  /^[0-9a-f]+-/ { counts = !heap && index($1, "-") > 10 && $2 ~ /rw-/ }
                  $1 == "Size:" && $2 > 2^24 { heap = 0 }
                  counts && $1 == "Rss:" { sum += $2 }
                  END { print sum }' /proc/%1$s/smaps
                """, service.pid()));
    }

    /** The same without freed memory: the C library keeps what one large compilation of a JVM took, as much as 15 MiB. */
    public long nativeMemoryInUseKib() {
        if (Executable.command().isEmpty()) {
            guest.run("%s -J-Xint %s System.trim_native_heap", Jvm.tool("jcmd"), service.pid());
        }
        return nativeMemoryKib();
    }

    private long threads() {
        return guest.run("cat /proc/%s/task/*/comm 2>/dev/null || true", service.pid())
                .lines()
                .filter(name -> !name.matches(POOLED_THREADS) && !name.matches(LATE_THREADS))
                .count();
    }
}
