package io.nvmeof.transport;

import java.util.List;
import java.util.Map;

/**
 * A transport's counts since the start. Each map always has the same keys, which suit as meter labels.
 *
 * @param rejects requests that the target turned away, by reason
 * @param abandoned connections that their hosts gave up before they were established, by reason
 * @param setupFailures requests lost to a call that failed on the target's side
 * @param rebinds times that a listener was bound again
 * @param probes datagram requests answered on probe ports
 * @param damagedData pieces of hosts' data whose digest was wrong
 * @param events of its connection manager, by type
 */
public record TransportTotals(
        long accepts,
        Map<String, Long> rejects,
        Map<String, Long> abandoned,
        long setupFailures,
        long rebinds,
        long probes,
        long damagedData,
        Map<String, Long> events,
        List<PortCounter> ports) {}
