package io.nvmeof.csi.api;

import static io.grpc.Status.Code.FAILED_PRECONDITION;
import static io.grpc.Status.Code.UNAVAILABLE;
import static io.nvmeof.csi.api.Calls.refuse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** Calls an API that speaks JSON and takes a bearer token. */
public final class Rest {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Duration CONNECT_PATIENCE = Duration.ofSeconds(5);

    /** Longer than a target waits for a disk before it answers by itself. */
    private static final Duration PATIENCE = Duration.ofSeconds(75);

    public record Answer(int status, JsonNode body, Optional<String> tag) {}

    private final HttpClient client;
    private final Path tokenFile;

    /** @param tokenFile is read for each call, since it changes under a running pod */
    public Rest(Path tokenFile, Optional<Path> caFile) {
        this.tokenFile = tokenFile;
        HttpClient.Builder builder = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .proxy(HttpClient.Builder.NO_PROXY)
                .connectTimeout(CONNECT_PATIENCE);
        caFile.map(Rest::trusting).ifPresent(builder::sslContext);
        client = builder.build();
    }

    private static SSLContext trusting(Path caFile) {
        try (InputStream in = Files.newInputStream(caFile)) {
            KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
            trusted.load(null, null);
            for (Certificate certificate :
                    CertificateFactory.getInstance("X.509").generateCertificates(in)) {
                trusted.setCertificateEntry(Integer.toString(trusted.size()), certificate);
            }
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(trusted);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, trust.getTrustManagers(), null);
            return context;
        } catch (IOException | GeneralSecurityException e) {
            throw refuse(FAILED_PRECONDITION, "cannot use the certificates in " + caFile + ": " + e);
        }
    }

    /** Refuses as unavailable if there is no answer. */
    public Answer send(String method, URI address, @Nullable Object body, Map<String, String> headers) {
        HttpRequest.Builder request = HttpRequest.newBuilder(address)
                .timeout(PATIENCE)
                .header("Authorization", "Bearer " + token())
                .header("Content-Type", "application/json")
                .method(
                        method,
                        body == null
                                ? HttpRequest.BodyPublishers.noBody()
                                : HttpRequest.BodyPublishers.ofString(
                                        JSON.valueToTree(body).toString()));
        headers.forEach(request::header);
        try {
            HttpResponse<byte[]> response = client.send(request.build(), HttpResponse.BodyHandlers.ofByteArray());
            return new Answer(
                    response.statusCode(),
                    JSON.readTree(response.body()),
                    response.headers().firstValue("ETag"));
        } catch (IOException e) {
            throw refuse(UNAVAILABLE, address.getAuthority() + " does not answer: " + e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw refuse(UNAVAILABLE, "the driver is stopping");
        }
    }

    /** The last of a target's token file, since a new one is added there before the old is taken out. */
    private String token() {
        try {
            return Files.readAllLines(tokenFile).stream()
                    .map(line -> line.replace("\ufeff", "").strip())
                    .filter(line -> line.matches("[!-~]+") && !line.startsWith("#"))
                    .reduce((_, later) -> later)
                    .orElseThrow(() -> new IOException("it holds no token"));
        } catch (IOException e) {
            throw refuse(FAILED_PRECONDITION, "cannot use the token file " + tokenFile + ": " + e);
        }
    }
}
