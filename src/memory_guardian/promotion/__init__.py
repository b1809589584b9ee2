"""Find the durable facts in old sessions, and plan how to store them."""
