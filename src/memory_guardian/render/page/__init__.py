"""`status --format html`. Nothing else imports this folder, so no other command loads Jinja2."""
