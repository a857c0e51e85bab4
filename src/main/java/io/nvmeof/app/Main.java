package io.nvmeof.app;

import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.annotations.QuarkusMain;
import java.io.IOException;

/** Where the process begins. */
@QuarkusMain
public final class Main {
    private Main() {}

    public static void main(String[] arguments) throws IOException {
        EarlyLinking.begin();
        if (Rehearsal.isUnderWay()) {
            Rehearsal.begin();
        }
        Quarkus.run(arguments);
    }
}
