# What the report and the chart share. The input is an array of bench/fabric's results.

def quantile($share): sort | .[(length - 1) * $share | round];
def median: quantile(0.5);
def hundredths: . * 100 | round | "\(. / 100 | floor).\(. % 100 + 100 | tostring | .[1:])";
def part($name): map(select(.part == $name));

def title: split(":") | "\(.[1] | rtrimstr("k")) KiB \(.[0] | sub("rand"; "random ")), depth \(.[2])";

# For each workload in the order run: each side's medians, and its ratios to the first side's run of the same round.
def comparisons($part; $sides):
  part($part) | map(. + (.job | split("/") | {workload: .[0], side: .[1]})) | . as $runs
  | reduce .[].workload as $name ([]; if index([$name]) then . else . + [$name] end)
  | map(. as $workload | ($runs | map(select(.workload == $workload))) as $own
    | ($own | map(select(.side == $sides[0]) | {(.round | tostring): .}) | add) as $first
    | {title: title, sides: [$sides[] as $side | $own | map(select(.side == $side))
        | {$side, iops: (map(.iops) | median), p50: (map(.p50) | median), p99: (map(.p99) | median),
           ratios: map(.iops / $first[.round | tostring].iops)}]});

# Each race against a peer that was run: for each workload, the peer's figures and ours on each backend.
def race($title; $peer; $part; $pairs):
  [$pairs[] as [$backend, $theirs, $ours] | comparisons($part; [$theirs, $ours]) | to_entries[]
    | {place: .key, title: .value.title, $backend, theirs: .value.sides[0], ours: .value.sides[1]}]
  | select(length > 0) | {$title, $peer, workloads: group_by(.place)};

def races:
  race("RDMA in the guest"; "nvmet"; "nvmet"; [["device", "nvmet", "device"], ["null", "nvmet", "null"]]),
  race("TCP in the guest"; "nvmet"; "nvmet-tcp"; [["device", "tcp-nvmet", "tcp-device"], ["null", "tcp-nvmet", "tcp-null"]]),
  race("TCP on loopback"; "SPDK"; "spdk"; [["file", "spdk-file", "ours-file"], ["null", "spdk-null", "ours-null"]]);
