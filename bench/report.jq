# Prints bench/fabric's results as Markdown.
include "figures";

def microseconds: . / 1000 | round;
def mebibytes: . / 1024 | round;

(comparisons | select(length > 0)
  | "| Workload | Target | IOPS | p50 µs | p99 µs | Ratio to nvmet | Middle half | Range |",
    "|---|---|--:|--:|--:|--:|--:|--:|",
    (.[] | .title as $title | .sides[]
      | "| \(if .side == "nvmet" then "\($title) | nvmet" else " | `\(.side)`" end) | \(.iops | round) | \(.p50 | microseconds) | \(.p99 | microseconds) | "
        + if .side == "nvmet" then "| | |" else .ratios
          | "**\(median | hundredths)** | \(quantile(0.25) | hundredths)–\(quantile(0.75) | hundredths) | \(min | hundredths)–\(max | hundredths) |" end),
    ""),

(part("footprint")[]
  | "Idle: \(.load)% of a core, against \(.loadWithoutTarget)% with no target.",
    "Resident: \(.residentKiB - .poolBytes / 1024 | mebibytes) MiB, besides a pool of \(.poolBytes / 1024 | mebibytes) MiB."),

(part("controllers") | select(length > 0) | group_by(.round)
  | map((map(select(.job == "many").iops)) as $many | (map(select(.job == "one").iops) | add) as $one
    | {ratio: (($many | add) / $one), slowest: (($many | min) / ($many | add / length))})
  | "64 controllers: \(map(.ratio) | median | hundredths) of one controller's IOPS (\(map(.ratio) | min | hundredths)–\(map(.ratio) | max | hundredths)); the slowest gets \(map(.slowest) | median | hundredths) of an equal share."),

(part("queues")[] | "\(.queues) queues: \(.residentKiB | mebibytes) MiB resident, the pool included.")
