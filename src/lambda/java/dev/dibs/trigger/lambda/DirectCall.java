package dev.dibs.trigger.lambda;

import dev.dibs.api.Problem;
import dev.dibs.api.Text;
import dev.dibs.api.auth.Caller;
import dev.dibs.api.json.RawJson;
import java.util.List;

/** {@code {"function": "enqueue", "input": {…}}}, as a whole event or an SQS record's body. */
final class DirectCall {
  private static final List<String> FIELDS = List.of("function", "input");

  private DirectCall() {}

  static Answer answer(RawJson.Members call, Invocation invocation) {
    byte[] reply = run(call, invocation, Caller.TRUSTED);
    return new Answer(reply, call.required("function").string().equals("tick"));
  }

  static byte[] run(RawJson.Members call, Invocation invocation, Caller caller) {
    for (String field : call.byName().keySet()) {
      if (!FIELDS.contains(field)) {
        throw Problem.invalid(
            Text.excerpt(field), "is not a field of a direct call, which has function and input");
      }
    }
    return invocation.call(call.required("function").string(), call.bytesOrEmpty("input"), caller);
  }
}
