"""Find the statements that contain given words, and remove them from memory and from Guardian's stores."""
