package io.nvmeof.csi.controller;

import static io.grpc.Status.Code.FAILED_PRECONDITION;
import static io.grpc.Status.Code.UNAVAILABLE;
import static io.nvmeof.csi.api.Calls.refuse;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.csi.api.Kubernetes;
import io.nvmeof.csi.api.Rest;
import io.nvmeof.csi.api.Settings;
import io.nvmeof.csi.api.VolumeId;
import io.nvmeof.csi.api.Zones;
import jakarta.inject.Singleton;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the targets, and asks them all side by side. */
@Singleton
final class Targets {
    /** A target that has been away for less is waited for, since it may have a volume that an earlier call has made. */
    private static final Duration RESTART = Duration.ofMinutes(2);

    private static final Pattern STATED =
            Pattern.compile("([A-Za-z0-9._-]+)(?:@([A-Za-z0-9._-]+))?\\s*=\\s*(https?://\\S+)");

    record Reply<T>(Target target, T value) {}

    private final Settings settings;
    private final Kubernetes kubernetes;
    private final Rest rest;

    /** These two only make the controller more patient, so they may be lost. */
    private final Set<String> known = ConcurrentHashMap.newKeySet();

    private final Map<String, Instant> silentSince = new ConcurrentHashMap<>();

    Targets(Settings settings, Kubernetes kubernetes) {
        this.settings = settings;
        this.kubernetes = kubernetes;
        rest = new Rest(settings.tokenFile(), settings.caFile());
    }

    List<Target> all() {
        return settings.targets()
                .map(stated -> stated.stream().map(this::parse).toList())
                .orElseGet(() -> in(kubernetes.slicesOf(settings.service()), rest));
    }

    private Target parse(String text) {
        Matcher parts = STATED.matcher(text.strip());
        if (!parts.matches()) {
            throw refuse(
                    FAILED_PRECONDITION, "NVMEOF_CSI_TARGETS has '" + text + "', and not NAME=URL or NAME@ZONE=URL");
        }
        return new Target(
                parts.group(1),
                Objects.requireNonNullElse(parts.group(2), Zones.NONE),
                URI.create(parts.group(3)),
                false,
                rest);
    }

    /** A target goes by its node's name, as its volumes stay on that node. A pod that is ending counts only if it has no successor. */
    static List<Target> in(JsonNode slices, Rest rest) {
        Map<String, Target> byNode = new TreeMap<>();
        for (JsonNode slice : slices.path("items")) {
            int port = slice.path("ports")
                    .valueStream()
                    .filter(each -> each.path("name").asText().equals("api"))
                    .mapToInt(each -> each.path("port").asInt())
                    .findFirst()
                    .orElse(0);
            for (JsonNode endpoint : slice.path("endpoints")) {
                String node = endpoint.path("nodeName").asText();
                if (port > 0
                        && !node.isEmpty()
                        && !(byNode.containsKey(node)
                                && endpoint.at("/conditions/terminating").asBoolean())) {
                    byNode.put(
                            node,
                            new Target(
                                    node,
                                    endpoint.path("zone").asText(Zones.NONE),
                                    Kubernetes.address(
                                            "http", endpoint.at("/addresses/0").asText(), port),
                                    true,
                                    rest));
                }
            }
        }
        return List.copyOf(byNode.values());
    }

    /** One that is not listed is taken to be restarting, so that none of its volumes counts as deleted or fenced. */
    Target of(VolumeId id) {
        return all().stream()
                .filter(target -> target.name().equals(id.target()))
                .findFirst()
                .orElseThrow(() -> refuse(UNAVAILABLE, "the target " + id.target() + " is not running"));
    }

    /** Leaves out the targets that have been away for long. */
    <T> List<Reply<T>> askThoseThere(Function<Target, T> question) {
        List<Target> all = all();
        all.forEach(target -> known.add(target.name()));
        List<Reply<T>> replies = new ArrayList<>();
        Map<String, String> silent = new TreeMap<>();
        known.forEach(name -> silent.put(name, "it is not running"));
        ask(all, question).forEach((target, answer) -> {
            if (answer.state() == Future.State.SUCCESS) {
                replies.add(new Reply<>(target, answer.resultNow()));
                silentSince.remove(target.name());
                silent.remove(target.name());
            } else {
                silent.put(target.name(), String.valueOf(answer.exceptionNow().getMessage()));
            }
        });
        Instant now = Instant.now();
        silent.keySet().forEach(name -> silentSince.putIfAbsent(name, now));
        silent.forEach((name, why) -> {
            if (replies.isEmpty()
                    || silentSince.getOrDefault(name, now).plus(RESTART).isAfter(now)) {
                throw refuse(UNAVAILABLE, "waiting for the target " + name + ": " + why);
            }
        });
        return replies;
    }

    private static <T> Map<Target, Future<T>> ask(List<Target> all, Function<Target, T> question) {
        Map<Target, Future<T>> answers = new LinkedHashMap<>();
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            all.forEach(target -> answers.put(target, threads.submit(() -> question.apply(target))));
        }
        return answers;
    }
}
