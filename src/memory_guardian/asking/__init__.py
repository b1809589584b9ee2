"""The one way to ask for judgement: a brief goes to a model, and Guardian checks the answer."""
