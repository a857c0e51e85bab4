package io.nvmeof.cli.volume;

import io.nvmeof.cli.client.Client;
import io.nvmeof.cli.client.Node;
import io.nvmeof.cli.output.Terminal;
import io.nvmeof.cli.output.Units;
import io.nvmeof.config.field.Addresses;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The ways by which hosts reach one target, and the commands that they run for them. */
record HostPaths(Client api, Terminal terminal) {
    /** The options that choose the listeners. */
    static final class Choice {
        enum Transport {
            RDMA,
            TCP
        }

        @Option(
                names = "--transport",
                description = "rdma or tcp. A listener is made if the target has none of that kind.")
        @Nullable
        Transport transport;

        @Option(
                names = "--address",
                description = "The address for hosts to use, where a listener has all of the target's.")
        @Nullable
        String address;
    }

    /** The chosen listeners that serve a subsystem, which may be missing. */
    List<Node> listenersOf(Node subsystem, Choice choice) {
        return listeners(choice).stream()
                .filter(listener -> subsystem.admits("listeners", listener.text("name")))
                .toList();
    }

    /** Returns the listeners that fit, after making one if there is none. */
    private List<Node> listeners(Choice choice) {
        String wanted = choice.transport == null ? "" : choice.transport.name().toLowerCase(Locale.ROOT);
        List<Node> fitting = api.get("/listeners").list().stream()
                .filter(listener ->
                        wanted.isEmpty() || listener.text("transport").equals(wanted))
                .toList();
        if (!fitting.isEmpty()) {
            return fitting;
        }
        String transport = wanted;
        if (wanted.isEmpty()) {
            transport = api.get("/devices").list().isEmpty() ? "tcp" : "rdma";
        }
        String all = choice.address != null && choice.address.contains(":") ? "::" : "0.0.0.0";
        Node made = api.create(
                Client.path("listeners", transport),
                Node.object().with("transport", transport).with("address", all));
        terminal.note("The target now listens on port " + made.text("port") + " of all its addresses, over " + transport
                + (wanted.isEmpty() && transport.equals("tcp") ? ", since it has no RDMA device." : "."));
        return List.of(made);
    }

    /**
     * One for each listener. Their options let the host wait out a restart of the target.
     *
     * @param hostNqn null to leave it to the host
     */
    List<String> commands(List<Node> listeners, Choice choice, String nqn, @Nullable String hostNqn) {
        List<String> commands = new ArrayList<>();
        for (Node listener : listeners) {
            if (!listener.text("status", "state").equals("listening")) {
                terminal.note("The listener " + listener.text("name") + " is not listening: "
                        + listener.text("status", "reason"));
            }
            commands.add("nvme connect -t " + listener.text("transport") + " -a "
                    + Units.word(addressOf(listener, choice)) + " -s " + listener.text("port") + " -n "
                    + Units.word(nqn) + (hostNqn == null ? "" : " -q " + Units.word(hostNqn))
                    + " --ctrl-loss-tmo=-1 --reconnect-delay=2");
        }
        return commands;
    }

    private String addressOf(Node listener, Choice choice) {
        String bound = listener.text("address");
        String advertised = listener.at("advertisedAddress").exists() ? listener.text("advertisedAddress") : bound;
        if (!Addresses.isWildcard(advertised)) {
            return advertised;
        } else if (choice.address != null) {
            return choice.address;
        }
        List<String> candidates = listener.text("transport").equals("rdma")
                ? api.get("/devices").list().stream()
                        .filter(device -> device.text("state").equals("active"))
                        .flatMap(device -> device.texts("addresses").stream())
                        .toList()
                : api.get("/machine").texts("addresses");
        List<String> usable = candidates.stream()
                .filter(address -> address.contains(":") == bound.contains(":") && !address.startsWith("fe80:"))
                .toList();
        if (usable.contains(api.endpoint().host())) {
            return api.endpoint().host();
        } else if (usable.size() > 1) {
            terminal.note("The listener " + listener.text("name") + " is also at "
                    + String.join(", ", usable.subList(1, usable.size())) + ".");
        }
        return usable.isEmpty() ? api.endpoint().host() : usable.getFirst();
    }
}
