package io.nvmeof.fuzz;

import io.nvmeof.host.HostQueue;
import io.nvmeof.sys.NativeException;
import java.util.Arrays;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/** The fuzz targets on seeded random input. They hold the assertions. */
class RandomHostTest {
    private static byte[] randomBytes(long seed, int count) {
        byte[] bytes = new byte[count];
        new Random(seed).nextBytes(bytes);
        return bytes;
    }

    @Property(tries = 1500, seed = "3", shrinking = ShrinkingMode.OFF)
    void damagedCommandsHarmNobodyElse(@ForAll Random random) {
        CapsuleFuzzer.fuzzerTestOneInput(randomBytes(random.nextLong(), 600));
    }

    @Property(tries = 2000, seed = "5", shrinking = ShrinkingMode.OFF)
    void damagedAuthenticationMessagesLetNobodyIn(@ForAll Random random) {
        AuthenticationFuzzer.fuzzerTestOneInput(randomBytes(random.nextLong(), 80));
    }

    @Property(tries = 500, seed = "4", shrinking = ShrinkingMode.OFF)
    void damagedPrivateDataIsRejectedOrServed(@ForAll Random random) throws NativeException {
        byte[] data =
                HostQueue.privateData(random.nextInt(132), random.nextInt(132)).array();
        new Choices(randomBytes(random.nextLong(), 8)).damage(data);
        PrivateDataFuzzer.fuzzerTestOneInput(Arrays.copyOf(data, 24 + random.nextInt(40)));
    }
}
