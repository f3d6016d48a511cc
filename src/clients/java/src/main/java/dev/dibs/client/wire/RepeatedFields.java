package dev.dibs.client.wire;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The fields of an object in which a name occurs twice, as it may in a payload. Writing it gives
 * them all, and a look-up gives the last.
 */
final class RepeatedFields extends AbstractMap<String, JsonNode> {
  private final List<Map.Entry<String, JsonNode>> fields;

  RepeatedFields(Collection<Map.Entry<String, JsonNode>> soFar) {
    this.fields = new ArrayList<>(soFar);
  }

  @Override
  public @Nullable JsonNode put(String name, JsonNode value) {
    fields.add(Map.entry(name, value));
    return null;
  }

  @Override
  public @Nullable JsonNode get(@Nullable Object name) {
    for (int i = fields.size() - 1; i >= 0; i--) {
      if (fields.get(i).getKey().equals(name)) {
        return fields.get(i).getValue();
      }
    }
    return null;
  }

  @Override
  public Set<Map.Entry<String, JsonNode>> entrySet() {
    return new AbstractSet<>() {
      @Override
      public Iterator<Map.Entry<String, JsonNode>> iterator() {
        return fields.iterator();
      }

      @Override
      public int size() {
        return fields.size();
      }
    };
  }
}
