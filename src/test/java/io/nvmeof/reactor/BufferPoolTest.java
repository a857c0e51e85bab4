package io.nvmeof.reactor;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.sys.NativeException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class BufferPoolTest {
    private static final int BYTES = 4096;

    private final ArrayDeque<Runnable> deferred = new ArrayDeque<>();

    private void endTurn() {
        while (!deferred.isEmpty()) {
            deferred.remove().run();
        }
    }

    private static BufferClaim claim(BufferHolder holder, BufferPool.Account account) {
        var claim = new BufferClaim(() -> {});
        claim.acquire(account, holder, BYTES);
        return claim;
    }

    @Property(tries = 200, seed = "6")
    void noBufferIsHeldTwiceAndEveryClaimIsServedInTheEnd(
            @ForAll @IntRange(min = 1, max = 40) int count, @ForAll Random random) throws NativeException {
        var pool = new BufferPool(deferred::add, false, count, 1, 0, 0);
        var accounts = Stream.generate(pool::openAccount).limit(3).toList();
        var holders = Stream.generate(BufferHolder::new).limit(3).toList();
        List<BufferClaim> claims = new ArrayList<>();
        for (int step = 0; step < 300; step++) {
            switch (random.nextInt(claims.isEmpty() ? 3 : 6)) {
                case 0, 1 -> claims.add(claim(holders.get(random.nextInt(3)), accounts.get(random.nextInt(3))));
                case 2, 3 -> endTurn();
                default -> claims.remove(random.nextInt(claims.size())).release();
            }
            assertThat(claims.stream().map(BufferClaim::address).filter(address -> address != 0))
                    .doesNotHaveDuplicates()
                    .hasSize(claims.size() - pool.waiting());
        }
        while (!claims.isEmpty()) {
            endTurn();
            List<BufferClaim> served =
                    claims.stream().filter(claim -> claim.address() != 0).toList();
            assertThat(served).isNotEmpty();
            served.forEach(BufferClaim::release);
            claims.removeAll(served);
        }
        assertThat(pool.usedBytes()).isZero();
        pool.unmap();
    }

    @Property(tries = 2000, seed = "7")
    void oneHostThatKeepsAllItGetsBlocksNoAccountForAnother(
            @ForAll @IntRange(min = 4, max = 100) int count, @ForAll Random random) throws NativeException {
        var pool = new BufferPool(deferred::add, false, count, 1, 0, 0);
        var accounts =
                Stream.generate(pool::openAccount).limit(1 + random.nextInt(8)).toList();
        var greedy = new BufferHolder();
        for (int i = 0; i < 2 * count; i++) {
            claim(greedy, accounts.get(random.nextInt(1 + random.nextInt(accounts.size()))));
        }

        assertThat(pool.usedBytes() / BYTES).isLessThanOrEqualTo(count / 2);
        for (BufferPool.Account account : accounts) {
            BufferClaim other = claim(new BufferHolder(), account);
            endTurn();
            assertThat(other.address()).isNotZero();
            other.release();
        }
        pool.unmap();
    }

    @Property(tries = 2000, seed = "8")
    void oneAccountThatKeepsAllItGetsBlocksNoHostOnAnother(
            @ForAll @IntRange(min = 2, max = 100) int count, @ForAll Random random) throws NativeException {
        var pool = new BufferPool(deferred::add, false, count, 1, 0, 0);
        var hung = pool.openAccount();
        var holders =
                Stream.generate(BufferHolder::new).limit(1 + random.nextInt(8)).toList();
        for (int i = 0; i < 2 * count; i++) {
            claim(holders.get(random.nextInt(1 + random.nextInt(holders.size()))), hung);
        }

        for (BufferHolder holder : holders) {
            BufferClaim elsewhere = claim(holder, pool.openAccount());
            endTurn();
            assertThat(elsewhere.address()).isNotZero();
            elsewhere.release();
        }
        pool.unmap();
    }
}
