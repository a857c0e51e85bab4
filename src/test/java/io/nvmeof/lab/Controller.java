package io.nvmeof.lab;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** One of the Linux host's controllers, such as {@code nvme0}. Closing it disconnects. */
public record Controller(Guest guest, String name) implements AutoCloseable {
    /** The character device. */
    public String path() {
        return "/dev/" + name;
    }

    /** Waits for the host to scan a namespace, and returns its block device. */
    public String disk(int nsid) {
        return Wait.until(name + " has namespace " + nsid)
                .until(this::disks, disks -> disks.containsKey(nsid))
                .get(nsid);
    }

    /** The block devices that the host has now, by namespace id. */
    public Map<Integer, String> disks() {
        // With native multipath, a path nvme0c1n2 stands for the disk nvme0n2.
        String lines = guest.run("""
                shopt -s nullglob extglob
                for path in /sys/class/nvme/%s/nvme*n*; do
                  name=${path##*/}
                  disk=/dev/${name/c+([0-9])/}
                  if read -r nsid <"$path/nsid" && [ -b "$disk" ] && : <"$disk"; then echo "$nsid $disk"; fi
                done
                """, name);
        return lines.lines()
                .map(line -> line.split(" ", 2))
                .collect(Collectors.toMap(words -> Integer.parseInt(words[0]), words -> words[1]));
    }

    /** A file under {@code /sys/class/nvme/NAME}, such as {@code state}, {@code cntlid} or {@code queue_count}. */
    public String attribute(String file) {
        return guest.run("cat %s", "/sys/class/nvme/" + name + "/" + file);
    }

    /** Waits for {@code live}, {@code connecting}, ... */
    public void awaitState(String state) {
        Wait.until(name + " is " + state).until(() -> attribute("state"), state::equals);
    }

    /** Runs {@code nvme COMMAND /dev/NAME OPTIONS}, which may fail. */
    public Result nvme(String command, String... options) {
        return guest.attempt("nvme %s %s %s", command, path(), List.of(options));
    }

    /** Runs an nvme-cli command that must succeed, for its JSON. */
    public JsonNode query(String command, String... options) {
        return Json.parse(guest.run("nvme %s %s --output-format=json %s", command, path(), List.of(options)));
    }

    public void disconnect() {
        guest.run("nvme disconnect --device=%s", name);
    }

    @Override
    public void close() {
        disconnect();
    }
}
