package io.nvmeof.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.auth.Credentials;
import io.nvmeof.events.EventType;
import io.nvmeof.host.Cmd;
import io.nvmeof.host.Dhchap;
import io.nvmeof.host.Fused;
import io.nvmeof.host.HostController;
import io.nvmeof.host.HostQueue;
import io.nvmeof.nvme.ConnectData;
import io.nvmeof.nvme.DhchapGroup;
import io.nvmeof.nvme.DhchapHash;
import io.nvmeof.nvme.DhchapKey;
import io.nvmeof.nvme.Registers;
import io.nvmeof.nvme.Status;
import io.nvmeof.nvme.Struct;
import io.nvmeof.nvme.TargetLimits;
import io.nvmeof.rig.Rig;
import io.nvmeof.rig.RigTest;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AuthenticationTest extends RigTest {
    private static final DhchapKey KEY = DhchapKey.parse(Dhchap.keyText(1, 32, 1));
    private static final DhchapKey OLD_KEY = DhchapKey.parse(Dhchap.keyText(0, 48, 2));
    private static final DhchapKey CONTROLLER_KEY = DhchapKey.parse(Dhchap.keyText(3, 64, 3));
    private static final Credentials.Keys KEYS = new Credentials.Keys(KEY, CONTROLLER_KEY, null);
    private static final Cmd ENABLE = Cmd.configure(Registers.CC_ENABLE);

    private HostQueue admin;
    private Dhchap dhchap;
    private int controllerId;

    private void require(Credentials credentials) {
        rig.apply(Rig.subsystem(Map.of(Rig.HOST.nqn(), credentials), Rig.inGroupOne(namespace)));
    }

    private void connectWith(Credentials.Keys... keys) {
        require(new Credentials(List.of(keys), null, null));
        connect();
    }

    private void connect() {
        admin = rig.queue(0);
        long result = admin.ok(connectCommand(ConnectData.ANY_CONTROLLER, 0)).result();
        assertThat(result >> 16).as("authentication is required").isEqualTo(2);
        controllerId = (int) result & 0xffff;
        dhchap = new Dhchap(admin, Rig.HOST.nqn(), Rig.NQN);
    }

    private static Cmd connectCommand(int controller, int queue) {
        return Cmd.connect(Rig.HOST, Rig.NQN, controller, queue, HostQueue.ENTRIES);
    }

    private Struct negotiate() {
        return dhchap.exchange(Dhchap.negotiation(DhchapHash.SHA256, DhchapGroup.NULL));
    }

    private void assertRefused(Struct answer, int explanation, String reason) {
        assertThat(Dhchap.failure(answer)).isEqualTo(explanation);
        assertThat(admin.status(ENABLE)).isEqualTo(Status.AUTHENTICATION_REQUIRED);
        assertThat(admin.status(Dhchap.send(Dhchap.negotiation(DhchapHash.SHA256, DhchapGroup.NULL))))
                .as("a second attempt")
                .isEqualTo(Status.COMMAND_SEQUENCE_ERROR);
        rig.pass(Duration.ofSeconds(6));
        assertThat(admin.wire().isConnected()).isFalse();
        assertThat(rig.reasons(EventType.CONNECT_REFUSED)).last().asString().contains(reason);
    }

    @Test
    void eachQueueCanDoNothingElseUntilItHasAuthenticated() {
        connectWith(KEYS);
        assertThat(Stream.of(ENABLE, Cmd.getProperty(Registers.CAP), Cmd.identify(1, 0), Cmd.keepAlive())
                        .map(admin::status))
                .containsOnly(Status.AUTHENTICATION_REQUIRED);
        assertThat(rig.queue(1).status(connectCommand(controllerId, 1))).isNotZero();
        assertThat(rig.target.controllers()).isEmpty();
        assertThat(Dhchap.failure(dhchap.authenticate(KEY))).isZero();
        admin.ok(ENABLE);
        assertThat(rig.target.controllers()).hasSize(1);

        HostQueue io = rig.queue(1);
        assertThat(io.ok(connectCommand(controllerId, 1)).result() >> 16).isEqualTo(2);
        assertThat(io.status(Cmd.write(1, 0, new byte[512]))).isEqualTo(Status.AUTHENTICATION_REQUIRED);
        assertThat(Fused.swap(io, 0, new byte[512], new byte[512]).await()).doesNotContain(0);
        assertThat(store.history()).isEmpty();
        new Dhchap(io, Rig.HOST.nqn(), Rig.NQN).authenticate(KEY);
        io.ok(Cmd.read(1, 0, 512));
    }

    @ParameterizedTest
    @CsvSource({
        "SHA256, NULL",
        "SHA384, FFDHE2048",
        "SHA512, FFDHE3072",
        "SHA256, FFDHE4096",
        "SHA384, FFDHE6144",
        "SHA512, FFDHE8192"
    })
    void twoWayAuthenticationEndsWithTheHostsConfirmation(DhchapHash hash, DhchapGroup group) {
        connectWith(KEYS);
        byte[] own = Rig.filled(hash.bytes(), 9);
        Struct success = dhchap.exchange(dhchap.reply(dhchap.exchange(Dhchap.negotiation(hash, group)), KEY, own));

        assertThat(success.bytes(16, hash.bytes())).isEqualTo(dhchap.controllerResponse(CONTROLLER_KEY, own));
        assertThat(admin.status(ENABLE)).isEqualTo(Status.AUTHENTICATION_REQUIRED);
        admin.ok(Dhchap.send(Dhchap.message(1, 4, 16)));
        admin.ok(ENABLE);
    }

    @Test
    void anOldKeyWorksUntilItsOverlapEnds() {
        connectWith(KEYS, new Credentials.Keys(OLD_KEY, null, Instant.now().plusSeconds(3600)));
        assertThat(Dhchap.failure(dhchap.authenticate(OLD_KEY))).isZero();

        connectWith(KEYS, new Credentials.Keys(OLD_KEY, null, Instant.now().minusSeconds(1)));
        assertRefused(dhchap.authenticate(OLD_KEY), 1, "key is wrong");
    }

    @Test
    void aFailedReauthenticationKeepsTheConnection() {
        connectWith(KEYS);
        dhchap.authenticate(KEY);
        assertThat(Dhchap.failure(dhchap.authenticate(OLD_KEY))).isEqualTo(1);
        rig.pass(Duration.ofSeconds(6));

        assertThat(Dhchap.failure(dhchap.authenticate(KEY))).isZero();
        assertThat(rig.reasons(EventType.REAUTHENTICATION_FAILED)).containsExactly("the host's key is wrong");
    }

    @Test
    void shortcutsAreRefused() {
        connectWith(KEYS);
        assertRefused(dhchap.exchange(Dhchap.message(1, 4, 16).u16(4, 0)), 7, "out of turn");

        connect();
        negotiate();
        assertRefused(dhchap.exchange(Dhchap.message(1, 4, 16)), 7, "out of turn");

        connect();
        Struct recorded = dhchap.reply(negotiate(), KEY, null);
        negotiate();
        assertRefused(dhchap.exchange(recorded), 1, "key is wrong");

        connect();
        Struct challenge = negotiate();
        assertRefused(dhchap.exchange(dhchap.reply(challenge, KEY, challenge.bytes(16, 32))), 1, "own challenge");

        connect();
        challenge = dhchap.exchange(Dhchap.negotiation(DhchapHash.SHA256, DhchapGroup.FFDHE2048));
        assertRefused(
                dhchap.exchange(dhchap.reply(challenge, KEY, null)
                        .bytes(80, new byte[256])
                        .u8(80 + 255, 1)),
                6,
                "outside the group");

        connect();
        assertRefused(dhchap.exchange(Dhchap.message(0, 0, 8).u8(7, 200)), 6, "malformed");
    }

    @Test
    void aHostCannotChooseLessThanTheOperatorDid() {
        require(new Credentials(List.of(KEYS), DhchapHash.SHA256, DhchapGroup.FFDHE4096));
        connect();
        assertRefused(negotiate(), 5, "group");
        require(new Credentials(List.of(KEYS), DhchapHash.SHA512, null));
        connect();
        assertRefused(negotiate(), 4, "hash");
    }

    @Test
    void theControllerNeverPretendsToHaveProvedItself() {
        connectWith(new Credentials.Keys(KEY, null, null));
        assertRefused(dhchap.exchange(dhchap.reply(negotiate(), KEY, new byte[32])), 1, "no controller key");
    }

    @Test
    void aSilentHostIsReaped() {
        connectWith(KEYS);
        rig.pass(TargetLimits.AUTHENTICATION_DEADLINE.plusSeconds(1));
        assertThat(admin.wire().isConnected()).isFalse();
        assertThat(rig.reasons(EventType.CONNECT_REFUSED)).containsExactly("the host did not authenticate within 60 s");
        assertThat(rig.reasons(EventType.CONTROLLER_CONNECTED)).isEmpty();
    }

    @Test
    void aLostKeyRefusesTheHostInAWayThatItRetries() {
        HostController before = rig.connect();
        require(new Credentials(List.of(), null, null));

        assertThat(before.admin().wire().isConnected())
                .as("a host that never authenticated")
                .isFalse();
        assertThat(rig.queue(0).status(connectCommand(ConnectData.ANY_CONTROLLER, 0)))
                .isEqualTo(0x184);
    }
}
