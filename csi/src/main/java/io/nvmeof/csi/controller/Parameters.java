package io.nvmeof.csi.controller;

import static io.grpc.Status.Code.INVALID_ARGUMENT;
import static io.nvmeof.csi.api.Calls.refuse;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A StorageClass's parameters. They are also the volume's context, so that publishing knows them.
 *
 * @param transports in the order in which a node tries them
 */
record Parameters(
        String pool, List<String> transports, boolean authentication, boolean crossZone, int blockSize, int ioQueues) {
    private static final List<String> NAMES =
            List.of("pool", "transports", "authentication", "crossZone", "blockSize", "ioQueues");
    private static final int MOST_IO_QUEUES = 128;

    /** Passes over the names with a slash, which are Kubernetes's own. */
    static Parameters of(Map<String, String> stated) {
        Map<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        stated.forEach((name, value) -> {
            if (!name.contains("/")
                    && (NAMES.stream().noneMatch(name::equalsIgnoreCase) || values.put(name, value.strip()) != null)) {
                throw refuse(
                        INVALID_ARGUMENT,
                        "the parameter '" + name + "' is unknown or given twice; the parameters are "
                                + String.join(", ", NAMES));
            }
        });
        List<String> transports = Stream.of(values.getOrDefault("transports", "rdma")
                        .toLowerCase(Locale.ROOT)
                        .split("\\s*,\\s*", -1))
                .distinct()
                .toList();
        check("transports", Set.of("rdma", "tcp").containsAll(transports), "rdma, tcp, or both with a comma");
        String pool = values.getOrDefault("pool", "default");
        check("pool", pool.matches("[A-Za-z0-9][A-Za-z0-9._-]{0,62}"), "the name of a pool");
        String blockSize = values.getOrDefault("blockSize", "4096");
        check("blockSize", Set.of("512", "4096").contains(blockSize), "512 or 4096");
        String ioQueues = values.getOrDefault("ioQueues", "4");
        check(
                "ioQueues",
                ioQueues.matches("[1-9]\\d{0,2}") && Integer.parseInt(ioQueues) <= MOST_IO_QUEUES,
                "from 1 to " + MOST_IO_QUEUES);
        return new Parameters(
                pool,
                transports,
                flag(values, "authentication", true),
                flag(values, "crossZone", false),
                Integer.parseInt(blockSize),
                Integer.parseInt(ioQueues));
    }

    private static boolean flag(Map<String, String> values, String name, boolean otherwise) {
        String text = values.getOrDefault(name, Boolean.toString(otherwise));
        check(name, text.matches("(?i)true|false"), "true or false");
        return Boolean.parseBoolean(text);
    }

    private static void check(String name, boolean holds, String form) {
        if (!holds) {
            throw refuse(INVALID_ARGUMENT, "the parameter " + name + " must be " + form);
        }
    }

    Map<String, String> asContext() {
        return Map.of(
                "transports",
                String.join(",", transports),
                "authentication",
                Boolean.toString(authentication),
                "ioQueues",
                Integer.toString(ioQueues));
    }
}
