package io.nvmeof.api.data;

import static io.nvmeof.config.field.ConfigException.invalid;
import static java.util.Objects.requireNonNullElse;

import io.nvmeof.api.gate.Call;
import io.nvmeof.api.gate.Gate;
import io.nvmeof.api.gate.Problem;
import io.nvmeof.api.gate.Replies;
import io.nvmeof.config.Identifiers;
import io.nvmeof.config.ImageKey;
import io.nvmeof.config.NamespaceConfig;
import io.nvmeof.config.edit.Changes;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.field.Fields;
import io.nvmeof.control.ControlPlane;
import io.nvmeof.events.Event;
import io.nvmeof.events.EventSink;
import io.nvmeof.events.EventType;
import io.nvmeof.http.Refusal;
import io.nvmeof.pool.Jobs;
import io.nvmeof.pool.Reading;
import io.nvmeof.pool.backup.Download;
import io.nvmeof.pool.backup.Format;
import io.nvmeof.pool.backup.Uploads;
import io.vertx.core.Context;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Singleton;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** One request for an image's data, from its headers to its reply. Each method blocks for as long as that takes. */
@Singleton
record Transfers(ControlPlane control, Uploads uploads, Jobs jobs, EventSink events) {
    private static final int SHA256_DIGITS = 64;
    private static final Pattern TEXT_TYPES = Pattern.compile("json|yaml|urlencoded|text/", Pattern.CASE_INSENSITIVE);

    void download(RoutingContext context, ImageKey key) {
        Call call = Call.of(context, "format");
        Format format = formatIn(call).orElse(Format.RAW);
        HttpServerRequest request = context.request();
        refuseIfBeingCopied(key);
        try (Reading reading = new Reading(control.volumes(), key)) {
            Download download = new Download(reading.image(), format);
            String tag = '"' + reading.tag() + "-" + download.layout() + '"';
            if (!Set.of("*", tag).contains(requireNonNullElse(request.getHeader("If-Match"), tag))) {
                throw new ConfigException(
                        ConfigException.Kind.PRECONDITION_FAILED,
                        "If-Match: this is not the data that was read before");
            }
            Optional<ByteRange> asked = Optional.ofNullable(request.getHeader("Range"))
                    .filter(_ -> tag.equals(requireNonNullElse(request.getHeader("If-Range"), tag)))
                    .flatMap(header -> ByteRange.asked(header, download.length()));
            ByteRange range = asked.orElseGet(() -> new ByteRange(0, download.length(), download.length()));
            HttpServerResponse response = context.response();
            if (asked.isPresent()) {
                response.setStatusCode(206).putHeader("Content-Range", range.header());
            }
            if (range.isEmpty()) {
                Gate.refuse(context, Problem.of(new Refusal(416, "the data has " + range.total() + " bytes")));
                return;
            }
            if (requireNonNullElse(request.getHeader("Want-Repr-Digest"), "").contains("sha-256")) {
                response.putHeader(
                        "Repr-Digest", "sha-256=:" + Base64.getEncoder().encodeToString(download.sha256()) + ":");
            }
            describe(response, key, format)
                    .putHeader("ETag", tag)
                    .putHeader("Content-Length", Long.toString(range.to() - range.from()));
            if (request.method().equals(HttpMethod.GET)) {
                events.emit(new Event(EventType.VOLUME_READ, key.label(), clientOf(call) + " reads " + range.header()));
                send(context, key, download, range);
            }
        }
        context.response().end();
    }

    private static HttpServerResponse describe(HttpServerResponse response, ImageKey key, Format format) {
        return response.putHeader(
                        "Content-Type", format == Format.TAR ? "application/x-tar" : "application/octet-stream")
                .putHeader(
                        "Content-Disposition",
                        "attachment; filename=\"" + key.label() + (format == Format.TAR ? ".tar\"" : ".img\""))
                .putHeader("Accept-Ranges", "bytes")
                .putHeader("Cache-Control", "no-store")
                .putHeader("X-Content-Type-Options", "nosniff");
    }

    private void send(RoutingContext context, ImageKey key, Download download, ByteRange range) {
        ReplySink sink = new ReplySink(context);
        try {
            download.send(range.from(), range.to(), sink);
            sink.finish();
        } catch (ConfigException e) {
            events.emit(new Event(EventType.VOLUME_ERROR, key.label(), "a download has failed: " + e.getMessage()));
            throw e;
        }
    }

    void upload(RoutingContext context, Context loop, ImageKey key) {
        Call call = Call.of(context, "format", "sha256");
        HttpServerRequest request = context.request();
        refuseEncoded(request);
        refuseIfBeingCopied(key);
        call.checkConditions(
                () -> control.configuration().pools().volume(key.volume()).spec());
        Optional<ByteRange> range =
                Optional.ofNullable(request.getHeader("Content-Range")).map(ByteRange::sent);
        Optional<Long> length =
                Optional.ofNullable(request.getHeader("Content-Length")).map(Long::valueOf);
        long from = range.map(ByteRange::from).orElse(0L);
        if (range.isPresent() && !length.equals(Optional.of(range.get().to() - from))) {
            throw invalid("Content-Range", "needs a Content-Length that is the range's");
        }
        var terms = new Uploads.Terms(
                formatIn(call).orElse(null),
                range.map(ByteRange::total).or(() -> length).orElse(null),
                call.parameter("sha256")
                        .map(text -> Identifiers.hex("sha256", text, SHA256_DIGITS))
                        .orElse(null));
        refuseText(request, terms);
        boolean last = range.map(part -> part.to() == part.total()).orElse(true);
        long received;
        try (Uploads.Session session =
                from == 0 ? uploads.begin(key.volume(), terms) : uploads.resume(key.volume(), terms, from)) {
            receive(new BodySource(context, loop), session.receivedBytes() - from, session);
            received = session.receivedBytes();
            if (last) {
                session.commit(
                        clientOf(call) + " has uploaded " + received + " bytes",
                        () -> control.record(
                                call.actor(), new Changes.Change("upload", "volume", null, key.volume(), null)));
                jobs.clear(key);
            }
        }
        context.response()
                .setStatusCode(last ? 200 : 202)
                .putHeader("Content-Type", "application/json")
                .end(Buffer.buffer(Replies.line(Map.of("receivedBytes", received))));
    }

    /** A form's wrapping, or a compressed stream, would become the disk's content. */
    private static void refuseEncoded(HttpServerRequest request) {
        if (request.getHeader("Content-Encoding") != null
                || requireNonNullElse(request.getHeader("Content-Type"), "")
                        .toLowerCase(Locale.ROOT)
                        .startsWith("multipart/")) {
            throw new Refusal(415, "send the bytes themselves, as curl -T does");
        }
    }

    /** What {@code curl -d} sends is a document, or an image without its line ends and zeros, and neither fills whole blocks. */
    private static void refuseText(HttpServerRequest request, Uploads.Terms terms) {
        if (terms.format() == null
                && requireNonNullElse(terms.totalBytes(), 0L) % NamespaceConfig.MIN_BLOCK_SIZE != 0
                && TEXT_TYPES
                        .matcher(requireNonNullElse(request.getHeader("Content-Type"), ""))
                        .find()) {
            throw new Refusal(
                    415,
                    "this would replace the volume's data with text; send an image with curl -T, or add format=raw");
        }
    }

    private static void receive(BodySource body, long repeatedBytes, Uploads.Session session) {
        long left = repeatedBytes;
        for (Optional<ByteBuffer> part = body.next(); part.isPresent(); part = body.next()) {
            int skipped = (int) Math.min(left, part.get().remaining());
            left -= skipped;
            session.take(part.get().position(skipped));
        }
    }

    void discardUpload(RoutingContext context, ImageKey key) {
        Call.of(context);
        uploads.cancel(key.volume());
        context.response().setStatusCode(204).end();
    }

    private void refuseIfBeingCopied(ImageKey key) {
        if (jobs.running(key).isPresent()) {
            throw Jobs.busy(key);
        }
    }

    private static Optional<Format> formatIn(Call call) {
        return call.parameter("format").map(text -> Fields.choice("format", text, Format.class));
    }

    private static String clientOf(Call call) {
        return "the client " + call.actor().name() + " at " + call.actor().address();
    }
}
