package dev.dibs.db.connect;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.dibs.db.connect.ConnectFailure.Kind;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.util.List;

/**
 * Enforces {@code channel_binding=require}. The driver binds where it can, but also answers any
 * other request for the password, and trusts a server that asks for none. So until the login is
 * through, it hears only the steps of SCRAM-SHA-256-PLUS, in their order, and errors.
 */
final class ChannelBindingGuard extends ByteToMessageDecoder {
  private static final String MECHANISM = "SCRAM-SHA-256-PLUS\0";
  private static final int LONGEST_MESSAGE = 64 << 10;

  /** AuthenticationSASL, SASLContinue, SASLFinal, whose proof the driver checks, and Ok. */
  private static final List<Integer> STEPS = List.of(10, 11, 12, 0);

  private int step;
  private boolean bound;
  private boolean refused;

  private ChannelBindingGuard() {}

  static void install(ChannelPipeline pipeline) {
    var guard = new ChannelBindingGuard();
    pipeline.addBefore(Sockets.DRIVER_HANDLER, "binding", guard);
    pipeline.addBefore(Sockets.DRIVER_HANDLER, "mechanism", guard.new ChosenMechanism());
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
    if (refused) {
      in.skipBytes(in.readableBytes());
      return;
    } else if (in.readableBytes() < 5) {
      return;
    }
    int start = in.readerIndex();
    int length = in.getInt(start + 1);
    if (length < 8 || length > LONGEST_MESSAGE) {
      refuse(context, in);
    } else if (in.readableBytes() > length) {
      byte type = in.getByte(start);
      if (type == 'R' && in.getInt(start + 5) == STEPS.get(step) && (step == 0 || bound)) {
        step++;
      } else if (type != 'E') {
        refuse(context, in);
        return;
      }
      context.fireChannelRead(in.readRetainedSlice(1 + length));
      if (step == STEPS.size()) {
        context.pipeline().remove(this);
      }
    }
  }

  private void refuse(ChannelHandlerContext context, ByteBuf in) {
    refused = true;
    in.skipBytes(in.readableBytes());
    context.fireExceptionCaught(
        new ConnectFailure(
            Kind.DENIED,
            "DATABASE_URL has channel_binding=require, but the server does not log in with"
                + " SCRAM-SHA-256-PLUS. The password was not sent"));
  }

  /** Sees what the driver chose. It cannot bind to every kind of certificate. */
  private final class ChosenMechanism extends ChannelOutboundHandlerAdapter {
    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The driver hears of a failed write.
    public void write(ChannelHandlerContext context, Object message, ChannelPromise written) {
      boolean isChoice = step == 1 && message instanceof ByteBuf;
      if (isChoice) {
        bound = ((ByteBuf) message).toString(US_ASCII).startsWith(MECHANISM, 5);
      }
      context.write(message, written);
      if (isChoice) {
        context.pipeline().remove(this);
      }
    }
  }
}
