package io.nvmeof.fabric;

import io.nvmeof.sys.rdma.RdmaSysfs;
import io.nvmeof.transport.DeviceStatus;
import io.nvmeof.transport.PortCounter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Chooses the counters that tell of a sick link. The list is fixed, so that they can be a meter's label. */
final class PortCounters {
    /** By their name in the meter, to their file in the port's folder. */
    private static final Map<String, String> FILES = files();

    private PortCounters() {}

    private static Map<String, String> files() {
        Map<String, String> files = new TreeMap<>();
        // The InfiniBand standard's.
        Stream.of("symbol_error", "link_downed", "link_error_recovery", "port_rcv_errors", "port_xmit_discards")
                .forEach(name -> files.put(name, "counters/" + name));
        // mlx5's, then Soft-RoCE's.
        Stream.of(
                        "duplicate_request",
                        "local_ack_timeout_err",
                        "out_of_buffer",
                        "out_of_sequence",
                        "packet_seq_err",
                        "req_cqe_error",
                        "resp_cqe_error",
                        "rnr_nak_retry_err",
                        "roce_adp_retrans",
                        "completer_retry_err",
                        "out_of_seq_request",
                        "rcvd_rnr_err",
                        "rcvd_seq_err",
                        "retry_exceeded_err",
                        "retry_rnr_exceeded_err",
                        "send_err",
                        "send_rnr_err")
                .forEach(name -> files.put(name, "hw_counters/" + name));
        // The connection manager's: hosts that had to ask again, and answers that we had to repeat.
        Stream.of("cm_rx_duplicates/req", "cm_rx_duplicates/sidr_req", "cm_tx_retries/rep", "cm_tx_retries/dreq")
                .forEach(file -> files.put(file.replace('/', '_'), file));
        return files;
    }

    static List<PortCounter> read(RdmaSysfs sysfs, List<DeviceStatus> devices) {
        List<PortCounter> counters = new ArrayList<>();
        for (DeviceStatus device : devices) {
            for (DeviceStatus.Port port : device.ports()) {
                FILES.forEach((name, file) -> sysfs.portCounter(device.name(), port.number(), file)
                        .ifPresent(value -> counters.add(new PortCounter(device.name(), port.number(), name, value))));
            }
        }
        return counters;
    }
}
