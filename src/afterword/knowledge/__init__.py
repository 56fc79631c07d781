"""What the memories add up to: the entity graph, topics, the story and gaps."""
