package io.nvmeof.app;

import io.nvmeof.cli.Nvmeof;
import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.annotations.QuarkusMain;
import java.io.IOException;
import java.util.Arrays;

/** Where the process begins. */
@QuarkusMain
public final class Main {
    private Main() {}

    public static void main(String[] arguments) throws IOException {
        // The native image has no JVM to run the command line with.
        if (arguments.length > 0 && arguments[0].equals("cli")) {
            Nvmeof.main(Arrays.copyOfRange(arguments, 1, arguments.length));
            return;
        }
        EarlyLinking.begin();
        if (Rehearsal.isUnderWay()) {
            Rehearsal.begin();
        }
        Quarkus.run(arguments);
    }
}
