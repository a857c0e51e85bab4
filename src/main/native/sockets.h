/* TCP and netlink sockets. It needs no RDMA library. */
#define _GNU_SOURCE
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <linux/netlink.h>
#include <linux/rtnetlink.h>
#include "layout.h"

SIZE(sockaddr_storage);
FIELD(sockaddr_in, sin_port);
FIELD(sockaddr_in, sin_addr);
FIELD(sockaddr_in6, sin6_port);
FIELD(sockaddr_in6, sin6_addr);
FIELD(sockaddr_in6, sin6_scope_id);

SIZE(sockaddr_nl);
FIELD(sockaddr_nl, nl_groups);

SIZE(msghdr);
FIELD(msghdr, msg_iov);
FIELD(msghdr, msg_iovlen);
