package io.nvmeof.csi.controller;

import static io.grpc.Status.Code.UNAVAILABLE;
import static io.nvmeof.csi.api.Calls.refuse;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.csi.api.Publication;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.stream.Stream;

/** Works out from a target's listeners the addresses that a node can connect to. */
final class Routes {
    private Routes() {}

    static List<Publication.Route> to(Target target, Parameters parameters) {
        JsonNode listeners = target.get("/listeners");
        return parameters.transports().stream()
                .flatMap(transport -> listeners
                        .valueStream()
                        .filter(listener -> listener.path("transport").asText().equals(transport))
                        .flatMap(listener -> addressesOf(listener, target)
                                .map(address -> new Publication.Route(
                                        transport,
                                        address,
                                        listener.path("port").asInt()))))
                .distinct()
                .toList();
    }

    private static Stream<String> addressesOf(JsonNode listener, Target target) {
        String address = listener.path("advertisedAddress")
                .asText(listener.path("address").asText());
        InetAddress stated = literal(address);
        Stream<String> all;
        if (!stated.isAnyLocalAddress()) {
            all = Stream.of(address);
        } else if (listener.path("transport").asText().equals("tcp")) {
            all = target.isPod() ? Stream.of() : Stream.of(hostOf(target));
        } else {
            all = target.get("/devices")
                    .valueStream()
                    .flatMap(device -> device.path("addresses").valueStream())
                    .map(JsonNode::asText);
        }
        // A link-local address would need the name of an interface of the node's.
        return all.filter(
                each -> !literal(each).isLinkLocalAddress() && literal(each).getClass() == stated.getClass());
    }

    private static InetAddress literal(String address) {
        return InetAddress.ofLiteral(address.replaceFirst("%.*", ""));
    }

    private static String hostOf(Target target) {
        try {
            return InetAddress.getByName(target.address().getHost()).getHostAddress();
        } catch (UnknownHostException e) {
            throw refuse(
                    UNAVAILABLE, "the address of the target " + target.name() + " is not known: " + e.getMessage());
        }
    }
}
