package io.nvmeof.control;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nvmeof.lab.Guest;
import io.nvmeof.lab.Host;
import io.nvmeof.lab.Json;
import java.util.List;

/** The guest's nvmet. */
record KernelTarget(Guest guest) {
    private static final String IN_CONFIGFS = "shopt -s nullglob; cd /sys/kernel/config/nvmet\n";

    /** Makes a subsystem for the lab's host, on a port of its own. */
    void addSubsystem(String nqn, int portId, String address, int port) {
        guest.run("modprobe nvmet-rdma\n" + IN_CONFIGFS + """
                s=$PWD/subsystems/%1$s
                mkdir -p $s hosts/%2$s ports/%3$s
                ln -s $PWD/hosts/%2$s $s/allowed_hosts/
                cd ports/%3$s
                echo rdma >addr_trtype; echo ipv4 >addr_adrfam; echo %4$s >addr_traddr; echo %5$s >addr_trsvcid
                ln -s $s subsystems/
                """, nqn, Host.NQN, portId, address, port);
    }

    /** Each attribute is {@code name=value}. */
    void addNamespace(String nqn, int nsid, String path, String... attributes) {
        guest.run(IN_CONFIGFS + """
                cd subsystems/%1$s/namespaces; mkdir %2$s; cd %2$s
                echo -n %3$s >device_path
                for attribute in %4$s enable=1; do echo "${attribute#*=}" >"${attribute%%%%=*}"; done
                """, nqn, nsid, path, List.of(attributes));
    }

    void addReferral(int portId, int referredPortId, String address) {
        guest.run(IN_CONFIGFS + """
                cd ports/%s/referrals; mkdir other; cd other
                echo %s >addr_portid; echo %s >addr_traddr
                echo rdma >addr_trtype; echo ipv4 >addr_adrfam; echo 8009 >addr_trsvcid; echo 1 >enable
                """, portId, referredPortId, address);
    }

    /** Writes what {@code nvmetcli save} would, from the kernel's own attributes, since Debian 12 has no nvmetcli. */
    ObjectNode save() {
        return (ObjectNode) Json.parse(guest.run(IN_CONFIGFS + """
                group() {
                  local file value comma=
                  printf ', "%s": {' $2
                  for file in $1/$2_*; do
                    read -r value <$file || true
                    printf '%s"%s": "%s"' "$comma" "${file##*/$2_}" "$value"; comma=,
                  done
                  printf '}'
                }
                list() {
                  local field=$1 write=$2 item comma=; shift 2
                  printf ', "%s": [' $field
                  for item; do printf "$comma"; $write $item; comma=,; done
                  printf ']'
                }
                name() { printf '"%s"' ${1##*/}; }
                begin() { printf '{"%s": ' $2; name $1; }
                enable() { local value; read -r value <$1/enable; printf ', "enable": %s}' $value; }
                host() { begin $1 nqn; printf '}'; }
                referral() { begin $1 name; group $1 addr; enable $1; }
                port() {
                  begin $1 portid; group $1 addr; group $1 param
                  list subsystems name $1/subsystems/*; list referrals referral $1/referrals/*; printf '}'
                }
                namespace() { begin $1 nsid; group $1 device; enable $1; }
                subsystem() {
                  begin $1 nqn; group $1 attr
                  list allowed_hosts name $1/allowed_hosts/*; list namespaces namespace $1/namespaces/*; printf '}'
                }
                printf '{"discovery": {}'
                list hosts host hosts/*; list ports port ports/*; list subsystems subsystem subsystems/*; echo '}'
                """));
    }

    void clear() {
        guest.run("[ -d /sys/kernel/config/nvmet ] || exit 0\n" + IN_CONFIGFS + """
                rm -f ports/*/subsystems/* subsystems/*/allowed_hosts/*
                for item in ports/*/referrals/* ports/* subsystems/*/namespaces/* subsystems/* hosts/*; do
                  rmdir "$item"
                done
                """);
    }
}
