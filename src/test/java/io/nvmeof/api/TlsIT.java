package io.nvmeof.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nvmeof.cli.Installed;
import io.nvmeof.lab.FreePorts;
import io.nvmeof.lab.Jvm;
import io.nvmeof.lab.LocalService;
import io.nvmeof.lab.Wait;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The settings for TLS that the manual gives. */
final class TlsIT {
    private static final char[] PASSWORD = "for-tests".toCharArray();

    @TempDir
    Path folder;

    @Test
    void theApiIsServedOverTlsAloneAndStillNeedsItsToken() throws Exception {
        KeyStore keys = selfSigned();
        int port = FreePorts.find(1).getFirst();
        try (LocalService service = new LocalService(folder);
                HttpClient client = HttpClient.newBuilder()
                        .proxy(HttpClient.Builder.NO_PROXY)
                        .sslContext(trusting(keys))
                        .build()) {
            service.with(
                            "QUARKUS_HTTP_SSL_CERTIFICATE_FILES",
                            pem("CERTIFICATE", keys.getCertificate("api").getEncoded()))
                    .with(
                            "QUARKUS_HTTP_SSL_CERTIFICATE_KEY_FILES",
                            pem("PRIVATE KEY", keys.getKey("api", PASSWORD).getEncoded()))
                    .with("QUARKUS_HTTP_INSECURE_REQUESTS", "disabled")
                    .with("QUARKUS_HTTP_SSL_PORT", Integer.toString(port))
                    .start();
            HttpRequest.Builder request = HttpRequest.newBuilder(
                            URI.create("https://127.0.0.1:" + port + "/api/v1/subsystems/s"))
                    .timeout(Wait.DEADLINE)
                    .PUT(HttpRequest.BodyPublishers.ofString("{}"));
            assertThat(client.send(request.build(), HttpResponse.BodyHandlers.ofString())
                            .statusCode())
                    .isEqualTo(401);
            request.header("Authorization", "Bearer " + LocalService.TOKEN);
            assertThat(client.send(request.build(), HttpResponse.BodyHandlers.ofString())
                            .statusCode())
                    .isEqualTo(201);
            Installed cli = new Installed(folder, URI.create("https://127.0.0.1:" + port), LocalService.TOKEN);
            assertThat(cli.attempt("ls").err()).contains("is not trusted", "--ca-file");
            cli.start(
                            "ls",
                            Map.of(
                                    "NVMEOF_API_CA_FILE",
                                    pem(
                                            "CERTIFICATE",
                                            keys.getCertificate("api").getEncoded())))
                    .await()
                    .orThrow();
            assertThatThrownBy(() -> service.api().get("/version")).hasCauseInstanceOf(ConnectException.class);
        }
    }

    private KeyStore selfSigned() throws Exception {
        Path store = folder.resolve("keys.p12");
        List<String> command = new ArrayList<>(List.of(Jvm.tool("keytool")));
        command.addAll(List.of("-genkeypair -alias api -keyalg EC -dname CN=test -ext san=ip:127.0.0.1".split(" ")));
        command.addAll(List.of("-keystore", store.toString(), "-storepass", new String(PASSWORD)));
        Process keytool = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = keytool.inputReader(UTF_8).readAllAsString();
        assertThat(keytool.waitFor()).as(output).isZero();
        return KeyStore.getInstance(store.toFile(), PASSWORD);
    }

    private String pem(String label, byte[] der) throws IOException {
        String text = "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
                .formatted(label, Base64.getMimeEncoder().encodeToString(der));
        return Files.writeString(Files.createTempFile(folder, "tls", ".pem"), text)
                .toString();
    }

    private static SSLContext trusting(KeyStore keys) throws GeneralSecurityException {
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(keys);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        return context;
    }
}
