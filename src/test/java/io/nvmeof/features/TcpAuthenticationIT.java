package io.nvmeof.features;

import io.nvmeof.lab.Connect;

class TcpAuthenticationIT extends AuthenticationIT {
    @Override
    Connect listen(String name, String nqn) {
        api.listenOnTcp(name, "127.0.0.1", Connect.TCP_PORT);
        return Connect.to("127.0.0.1", nqn).overTcp().withDigests();
    }
}
