package dev.dibs.trigger.lambda;

import dev.dibs.api.auth.Caller;
import dev.dibs.trigger.http.Gateway;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.FileRegion;
import io.netty.handler.codec.http.DefaultLastHttpContent;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;
import io.quarkus.netty.runtime.virtual.VirtualClientConnection;
import io.quarkus.netty.runtime.virtual.VirtualResponseHandler;
import io.quarkus.vertx.http.runtime.VertxHttpRecorder;
import io.smallrye.mutiny.Uni;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.Channels;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;

/** Hands a request to the HTTP router with no socket, so that it meets the same routes and keys. */
final class InMemoryExchange implements VirtualResponseHandler {
  private final CompletableFuture<Response> outcome = new CompletableFuture<>();
  private final Response response = new Response();

  /** What the router answered. */
  static final class Response {
    private final ByteArrayOutputStream body = new ByteArrayOutputStream();
    private HttpHeaders headers = EmptyHttpHeaders.INSTANCE;
    private int status;

    int status() {
      return status;
    }

    HttpHeaders headers() {
      return headers;
    }

    byte[] body() {
      return body.toByteArray();
    }
  }

  private InMemoryExchange() {}

  /** To cancel it is to hang up. */
  static Uni<Response> send(HttpRequest request, byte[] body, UnaryOperator<Caller> adapter) {
    InMemoryExchange exchange = new InMemoryExchange();
    InetSocketAddress client = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    VirtualClientConnection<?> connection =
        VirtualClientConnection.connect(exchange, VertxHttpRecorder.VIRTUAL_HTTP, client);
    Gateway.attach(connection.peer(), adapter);
    Runnable write =
        () -> {
          connection.sendMessage(request);
          connection.sendMessage(new DefaultLastHttpContent(Unpooled.wrappedBuffer(body)));
        };
    // Sent from any thread but the channel's own, a message can slip in as the channel begins to
    // read, and never be seen. The channel has a thread only once it is registered.
    connection
        .peer()
        .pipeline()
        .addLast(
            new ChannelInitializer<Channel>() {
              @Override
              protected void initChannel(Channel registered) {
                registered.eventLoop().execute(write);
              }
            });
    // Closed after the write that completes the outcome, which would else count as failed.
    return Uni.createFrom()
        .completionStage(exchange.outcome)
        .onTermination()
        .invoke(() -> closeSoon(connection));
  }

  private static void closeSoon(VirtualClientConnection<?> connection) {
    if (connection.peer().isRegistered()) {
      connection.peer().eventLoop().execute(connection::close);
    } else {
      connection.close();
    }
  }

  @Override
  public void handleMessage(Object message) {
    try {
      if (message instanceof HttpResponse head) {
        response.status = head.status().code();
        response.headers = head.headers();
      }
      if (message instanceof HttpContent chunk) {
        response.body.writeBytes(ByteBufUtil.getBytes(chunk.content()));
      }
      if (message instanceof FileRegion file) {
        while (file.transferred() < file.count()) {
          file.transferTo(Channels.newChannel(response.body), file.transferred());
        }
      }
      if (message instanceof LastHttpContent) {
        outcome.complete(response);
      }
    } catch (IOException e) {
      outcome.completeExceptionally(e);
    } finally {
      ReferenceCountUtil.release(message);
    }
  }

  @Override
  public void close() {
    outcome.completeExceptionally(
        new IOException("the router closed the connection with no answer"));
  }
}
