"""Ask a model for a judgement: send it a brief, and check its answer."""
