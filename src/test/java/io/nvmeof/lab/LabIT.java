package io.nvmeof.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.api.Test;

/** The harness itself: a fault here would let other guest tests pass for the wrong reason. */
class LabIT extends GuestTest {
    @Override
    protected void startService() {}

    @Test
    void reportsStatusAndBothStreams() {
        Result result = guest.attempt("echo out; echo err >&2; exit 3");

        assertThat(result.status()).isEqualTo(3);
        assertThat(result.out()).isEqualTo("out\n");
        assertThat(result.err()).isEqualTo("err\n");
    }

    @Test
    void failsAtTheFirstFailingCommand() {
        assertThatThrownBy(() -> guest.run("false | cat; true")).hasMessageContaining("status 1");
    }

    @Test
    void argumentsStayText() {
        String text = "it's $(false) `false` \"%s\" \\ é\n*";
        guest.writeFile("/run/lab/a folder/text", text);

        assertThat(guest.run("cat %s", "/run/lab/a folder/text")).isEqualTo(text);
    }

    @Test
    void aJobRunsBesideOthersUntilItIsSignalled() {
        Job job = guest.start("echo begun; exec sleep infinity");
        Wait.until("the job has begun", () -> job.out().equals("begun\n"));

        assertThatThrownBy(() -> job.await(Duration.ofMillis(1))).hasMessageContaining("Still running");
        job.signal("INT");
        assertThat(job.await().status()).isEqualTo(130);
    }

    @Test
    void closingAJobEndsWhatItStartedInTheBackground() {
        Job job = guest.start("sleep infinity & echo $BASHPID $!; wait");
        Wait.until("the job has begun", () -> job.out().endsWith("\n"));
        String[] ids = job.out().strip().split(" ", -1);
        assertThat(ids[0]).isEqualTo(Integer.toString(job.pid()));
        job.close();
        Wait.until(
                "its child has gone", () -> !guest.attempt("kill -0 %s", ids[1]).succeeded());
    }

    @Test
    void aJobLeavesNoSettingToTheNext() {
        guest.run("cd /; set +e; export LEFT=1");
        assertThat(guest.run("test -f pom.xml; echo ${LEFT:-none}")).isEqualTo("none");
    }

    @Test
    void runsJavaFromTheTestClassPath() {
        Result result = guest.startJava(Echo.class, "two words", 7).await().orThrow();

        assertThat(result.out()).isEqualTo("two words|7\n");
    }

    @Test
    void fioFailsOnADiskThatLosesData() {
        String forgetful = disks.nullBlk("size=1");

        assertThatThrownBy(() -> fio.verify(forgetful)).hasMessageContaining("verify");
    }

    @Test
    void theKernelLogBeginsAtItsMark() {
        guest.run("echo 'first timeout' >/dev/kmsg");
        KernelLog log = host.markKernelLog();
        guest.run("echo 'second timeout' >/dev/kmsg");

        assertThat(log.trouble()).singleElement().asString().endsWith("second timeout");
    }

    static final class Echo {
        private Echo() {}

        static void main(String[] arguments) {
            System.out.println(String.join("|", arguments));
        }
    }
}
