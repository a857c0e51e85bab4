package io.nvmeof.cli.client;

import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Where a target's API is, and how to get in.
 *
 * @param url with no path
 * @param caFile the certificates to trust, in place of the JDK's
 */
public record Endpoint(String url, String token, @Nullable Path caFile) {
    public Endpoint {
        url = checked(url);
        if (!token.chars().allMatch(c -> c >= ' ' && c != 0x7f)) {
            throw Failure.usage("the token has a control character in it");
        }
    }

    /** Takes it with or without {@code /api/v1}. A refusal does not repeat it, since it may hold a secret. */
    static String checked(String url) {
        try {
            URI uri = new URI(url.strip());
            String scheme = String.valueOf(uri.getScheme()).toLowerCase(Locale.ROOT);
            if ((scheme.equals("http") || scheme.equals("https"))
                    && uri.getHost() != null
                    && uri.getUserInfo() == null
                    && uri.getQuery() == null
                    && uri.getFragment() == null) {
                return scheme + "://" + uri.getRawAuthority() + uri.getRawPath().replaceFirst("(/+api/v1)?/*$", "");
            }
        } catch (URISyntaxException refusedBelow) {
            // Its message would repeat the text.
        }
        throw Failure.usage("a target's URL must look like https://node-1:8443, with no user, token or query in it");
    }

    public String host() {
        return URI.create(url).getHost().replace("[", "").replace("]", "");
    }

    public boolean isLoopback() {
        return isLoopback(url);
    }

    static boolean isLoopback(String url) {
        return URI.create(url).getHost().matches("localhost|127(\\.\\d+){3}|\\[::1]");
    }

    @Override
    public String toString() {
        return url;
    }
}
