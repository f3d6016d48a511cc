package shop;

import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import java.util.UUID;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Profile;
import org.springframework.jdbc.core.JdbcTemplate;

/** The application's own writes. Nothing in the table keeps a note from being written twice. */
public interface Notes {
  void save(String text);

  @Entity(name = "note")
  class Note {
    @Id @GeneratedValue UUID id;
    String text;
  }

  @Configuration
  class Stores {
    /** Hibernate holds the insert back until the commit. */
    @Bean
    @Profile("jpa")
    Notes jpaNotes(EntityManager entities) {
      return text -> {
        Note note = new Note();
        note.text = text;
        entities.persist(note);
      };
    }

    @Bean
    @Profile("jdbc")
    Notes jdbcNotes(JdbcTemplate jdbc) {
      return text -> jdbc.update("insert into note values (gen_random_uuid(), ?)", text);
    }
  }
}
