package io.nvmeof.features;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.GuestTest;
import io.nvmeof.lab.Host;
import io.nvmeof.lab.Link;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The {@code IOC_PR_*} calls of Linux's block layer, through which cluster software fences. */
class BlockReservationsIT extends GuestTest {
    private static final String NQN = "nqn.2026-01.io.nvmeof:block-reservations";

    private static final int IGNORE_KEY = 1;
    private static final int WRITE_EXCLUSIVE = 1;
    private static final int EXCLUSIVE_ACCESS = 2;
    private static final int LAST_TYPE = 6;

    /** The number of each call in {@code linux/pr.h}, and the layout of its argument for Perl's {@code pack}. */
    private enum Call {
        REGISTER(0x4018_70c8, "QQLx4"),
        RESERVE(0x4010_70c9, "QLL"),
        RELEASE(0x4010_70ca, "QLL"),
        PREEMPT(0x4018_70cb, "QQLL"),
        PREEMPT_ABORT(0x4018_70cc, "QQLL"),
        CLEAR(0x4010_70cd, "QLx4");

        private final int number;
        private final String layout;

        Call(int number, String layout) {
            this.number = number;
            this.layout = layout;
        }
    }

    private record State(int type, int registrants) {}

    private Controller rival;
    private String disk;

    @BeforeAll
    void connect() {
        Link link = fabrics.softRoce();
        api.listen("own", link.address(), Connect.PORT);
        // Both identities are paths of one disk, whose calls take the optimized path.
        api.listen("rival", link.address(), 4421);
        api.patch("/listeners/rival", Map.of("anaStates", Map.of("1", "non-optimized")));
        api.export(NQN, Backend.memory("1MiB"));
        disk = host.connect(link.address(), NQN).disk(1);
        rival = host.connect(
                Connect.to(link.address(), NQN).as(Host.NQN + "2").port(4421).patient());
        rival.disk(1);
    }

    @AfterEach
    void clear() {
        ok(Call.REGISTER, 0, 1, IGNORE_KEY);
        ok(Call.CLEAR, 1, 0);
        assertThat(state()).isEqualTo(new State(0, 0));
    }

    /** Zero, a status whose numbering differs between kernels, or -1 for an error number. */
    private int call(Call call, Integer... fields) {
        return Integer.parseInt(guest.run(
                "perl -e %s %s %s %s 3<>%s",
                "open D, '+<&=3' or die; $n = shift; $data = pack shift, @ARGV; print 0 + (ioctl(D, $n, $data) // -1)",
                call.number,
                call.layout,
                List.of(fields),
                disk));
    }

    private void ok(Call call, Integer... fields) {
        assertThat(call(call, fields)).as("%s %s", call, List.of(fields)).isZero();
    }

    private State state() {
        JsonNode report = rival.query("resv-report", "--namespace-id=1", "--eds");
        return new State(
                report.required("rtype").asInt(), report.required("regctl").asInt());
    }

    private void letTheRivalReserve() {
        rival.nvme("resv-register", "--namespace-id=1", "--nrkey=9").orThrow();
        rival.nvme("resv-acquire", "--namespace-id=1", "--crkey=9", "--rtype=1").orThrow();
    }

    @Test
    void eachTypeIsReservedAndReleased() {
        ok(Call.REGISTER, 0, 1, 0);
        for (int type = WRITE_EXCLUSIVE; type <= LAST_TYPE; type++) {
            ok(Call.RESERVE, 1, type, 0);
            assertThat(state()).isEqualTo(new State(type, 1));
            ok(Call.RELEASE, 1, type, 0);
        }
        assertThat(state()).isEqualTo(new State(0, 1));
    }

    @Test
    void aKeyIsReplacedAndDropped() {
        ok(Call.REGISTER, 0, 1, 0);
        ok(Call.REGISTER, 1, 2, 0);
        assertThat(call(Call.RESERVE, 1, WRITE_EXCLUSIVE, 0)).as("the old key").isPositive();
        ok(Call.REGISTER, 2, 0, 0);
        assertThat(state()).isEqualTo(new State(0, 0));
    }

    @Test
    void aRegistrantNeedNotKnowItsKey() {
        ok(Call.REGISTER, 0, 1, 0);
        ok(Call.REGISTER, 0, 2, IGNORE_KEY);
        ok(Call.RESERVE, 0, WRITE_EXCLUSIVE, IGNORE_KEY);
        assertThat(state()).isEqualTo(new State(WRITE_EXCLUSIVE, 1));
        ok(Call.RELEASE, 0, WRITE_EXCLUSIVE, 0);
        assertThat(state()).isEqualTo(new State(0, 1));
        ok(Call.REGISTER, 0, 0, IGNORE_KEY);
        assertThat(state()).isEqualTo(new State(0, 0));
    }

    @Test
    void onlyARegistrantClearsAnothersReservation() {
        letTheRivalReserve();
        assertThat(call(Call.CLEAR, 0, 0)).isPositive();
        assertThat(state()).isEqualTo(new State(WRITE_EXCLUSIVE, 1));

        ok(Call.REGISTER, 0, 1, 0);
        ok(Call.CLEAR, 0, 0);
        assertThat(state()).isEqualTo(new State(0, 0));
    }

    @Test
    void bothKindsOfPreemptTakeOver() {
        ok(Call.REGISTER, 0, 1, 0);
        for (Call preempt : List.of(Call.PREEMPT, Call.PREEMPT_ABORT)) {
            letTheRivalReserve();
            ok(preempt, 1, 9, EXCLUSIVE_ACCESS, 0);
            assertThat(state()).isEqualTo(new State(EXCLUSIVE_ACCESS, 1));
            ok(Call.RELEASE, 1, EXCLUSIVE_ACCESS, 0);
        }
    }
}
