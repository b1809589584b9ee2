"""Values as text, JSON and SARIF."""
