"""The MCP server, a front end on `api/`."""
