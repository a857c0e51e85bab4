# Prints bench/fabric's results as Markdown.
include "figures";

def microseconds: . / 1000 | round;
def mebibytes: . / 1024 | round;
def spread:
  "**\(median | hundredths)** | \(quantile(0.25) | hundredths)–\(quantile(0.75) | hundredths) | \(min | hundredths)–\(max | hundredths) |";

(races
  | "\(.title):", "",
    "| Workload | Backend | \(.peer) IOPS | Our IOPS | Ratio | Middle half | Range | \(.peer) p99 µs | Our p99 µs |",
    "|---|---|--:|--:|--:|--:|--:|--:|--:|",
    (.workloads[] | to_entries[] | .key as $row | .value
      | "| \(if $row == 0 then .title else "" end) | `\(.backend)` | \(.theirs.iops | round) | \(.ours.iops | round) | \(.ours.ratios | spread) \(.theirs.p99 | microseconds) | \(.ours.p99 | microseconds) |"),
    ""),

(select(part("native") | length > 0)
  | "| Workload | Backend | JVM IOPS | Native IOPS | Ratio | Middle half | Range |",
    "|---|---|--:|--:|--:|--:|--:|",
    (("device", "null", "tcp") as $backend | comparisons("native"; [$backend, "native-" + $backend])[]
      | "| \(.title) | \(if $backend == "tcp" then "`null` on TCP" else "`\($backend)`" end) | \(.sides[0].iops | round) | \(.sides[1].iops | round) | \(.sides[1].ratios | spread)"),
    "",
    (part("allocation") | group_by(.side)[]
      | "\(first.side): the reactors allocated \(last.bytes - first.bytes) bytes in \(last.commands - first.commands) commands."),
    ""),

(part("footprint")[]
  | "Idle: \(.load)% of a core, against \(.loadWithoutTarget)% with no target.",
    "Resident: \(.residentKiB - .poolBytes / 1024 | mebibytes) MiB, besides a pool of \(.poolBytes / 1024 | mebibytes) MiB."),

(part("controllers") | select(length > 0) | group_by(.round) as $rounds
  | def iops($job): map(select(.job == $job).iops);
    def summary: "\(median | hundredths) (\(min | hundredths)–\(max | hundredths))";
    "",
    "| Target | IOPS: one controller | 64 controllers | Ratio | The slowest, against an equal share |",
    "|---|--:|--:|--:|--:|",
    (("nvmet", "null") as $side | $rounds | map({one: (iops("one/" + $side) | add), many: iops("many/" + $side)})
      | "| \($side) | \(map(.one) | median | round) | \(map(.many | add) | median | round) | \(map((.many | add) / .one) | summary) | \(map(.many | min / (add / length)) | min | hundredths) |"),
    "",
    "With 64 controllers, against nvmet: \($rounds | map((iops("many/null") | add) / (iops("many/nvmet") | add)) | summary)."),

(part("queues")[] | "\(.queues) queues: \(.residentKiB | mebibytes) MiB resident, the pool included.")
