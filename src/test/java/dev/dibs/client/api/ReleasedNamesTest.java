package dev.dibs.client.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.Executable;
import java.lang.reflect.Type;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A program that was written for the released client still compiles against the generated one. */
class ReleasedNamesTest {
  private static final String PACKAGE = "dev.dibs.client.api.";

  @Test
  void everyReleasedClassHasItsMembersStill() throws IOException, ClassNotFoundException {
    List<String> released = Files.readAllLines(Path.of("src/test/resources/java-client-api.txt"));
    assertThat(released).hasSizeGreaterThan(100);
    for (String line : released) {
      String[] nameAndMembers = line.split(": ", 2);
      assertThat(membersOf(Class.forName(PACKAGE + nameAndMembers[0])))
          .as(nameAndMembers[0])
          .contains(nameAndMembers[1].split("; "));
    }
  }

  /** Only the library makes a reply, so a record's constructor may gain parameters. */
  static List<String> membersOf(Class<?> type) {
    return Stream.of(
            Stream.of("extends " + type.getGenericSuperclass().getTypeName()),
            Arrays.stream(type.getFields()).map(field -> field.getName()),
            Arrays.stream(type.getConstructors())
                .filter(constructor -> !type.isRecord())
                .map(constructor -> "new" + parametersOf(constructor)),
            Arrays.stream(type.getMethods())
                .filter(method -> method.getDeclaringClass().getName().startsWith(PACKAGE))
                .filter(method -> !method.isBridge())
                .map(
                    method ->
                        "%s %s%s"
                            .formatted(
                                method.getGenericReturnType().getTypeName(),
                                method.getName(),
                                parametersOf(method))))
        .flatMap(members -> members)
        .map(member -> member.replaceAll("\\b([a-z]+\\.)+", ""))
        .sorted()
        .toList();
  }

  private static String parametersOf(Executable member) {
    return Arrays.stream(member.getGenericParameterTypes())
        .map(Type::getTypeName)
        .collect(Collectors.joining(", ", "(", member.isVarArgs() ? "...)" : ")"));
  }
}
