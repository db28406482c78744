"""From a collection to a model, and back to the collection for its score."""
